game: mine
timezone: America/New_York       # for days and schedules; the default is UTC
currencies: {gems: {}}
contents:
  main:
    offline: {cap: 4h}
    groups: [ads]
    currencies: {ore: {max: 1000}, energy: {start: 5, max: 5}}
    generators:
      miner: {start: 1, cycle: 2s, pays: {ore: 1}, cost: {ore: 10}}
      foreman: {cycle: 6s, pays: {miner: 1}, cost: {ore: 500}, requires: {rich: 1}}
    milestones: [{at: 25, effects: [{speed: 2}]}]
    upgrades:
      shed: {cost: {ore: 800}, effects: [{max: {ore: 5000}, offline_cap: 2h}, {target: miner, cost: 0.9}]}
    boosts:
      ad: {duration: 1h, stacking: stack, effects: [{target: miner, payout: 3, group: ads}]}
    timers:
      rest: {duration: 60s, refill: true, autostart: true, reward: {energy: 1}}
      build: {cost: {ore: 900}, duration: 8h, reward: {foreman: 1}, finish: {cost: {gems: 1}, per: 30m}}
    goals:
      rich: {earned: {ore: 100}, effects: [{target: miner, payout: 2}], reward: {gems: 5}}
    offers:
      watch: {backend: true, daily_limit: 6, reward: {ad: 1}}
      warp: {cost: {gems: 10}, warp: 4h}
      twice: {cost: {gems: 2}, double: true}
  weekend:
    requires: {main.rich: 1}
    schedule: {start: 2027-01-02T00:00, duration: 48h, every: 7d}
    currencies: {gold: {}}
    generators: {pan: {start: 1, cycle: 1s, pays: {gold: 1}}}
    final: [{earned: {gold: 1000}, reward: {gems: 5}}]
