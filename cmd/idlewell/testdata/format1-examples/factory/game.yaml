# yaml-language-server: $schema=../game/game.schema.json
#
# A production chain. Only workers earn. Each tier above makes the one below, so
# every new tier raises the power at which money grows with time.
#
# See its pace with:  idlewell simulate --bot examples/factory.yaml
game: factory

currencies:
  gold: {start: 10}

contents:
  main:
    offline: {cap: 8h}
    groups: [morale]

    currencies:
      cash: {start: 10}
      # A bonus is a fraction, so it may only apply where money is paid, not units.
      patents: {effects: [{target: worker, bonus: 0.1}]}

    generators:
      # Each cycle divides the next, which keeps the chain's round short.
      # Units that are made do not raise the price, so buying is for the newest tier.
      worker:
        start: 1
        cost: {cash: 5}
        growth: 1.2
        cycle: 2s
        pays: {cash: 1}
        milestones: # these are reached while away, too
          - {at: 10, effects: [{payout: 2}]}
          - {at: 1e4, effects: [{payout: 2}]}
          - {at: 1e8, effects: [{payout: 2}]}
          - {at: 1e12, effects: [{payout: 2}]}
      foreman: {cost: {cash: 400}, growth: 1.5, cycle: 10s, pays: {worker: 1}}
      workshop: {cost: {cash: 1e8}, growth: 2, cycle: 1m, pays: {foreman: 1}, requires: {foreman: 5}}
      plant: {cost: {cash: 1e14}, growth: 2.5, cycle: 5m, pays: {workshop: 1}, requires: {workshop: 5}}
      district: {cost: {cash: 1e20}, growth: 3, cycle: 20m, pays: {plant: 1}, requires: {industrialist: 1}}
      city: {cost: {cash: 1e25}, growth: 4, cycle: 1h, pays: {district: 1}, requires: {district: 5}}

    # Five of every tier speed up the whole chain.
    milestones:
      - {at: 5, effects: [{speed: 1.5}]}

    upgrades:
      tools: {cost: {cash: 150}, growth: 100, max_level: 12, effects: [{target: worker, payout: 2}]}
      training: {cost: {cash: 1e6}, growth: 1e3, max_level: 5, effects: [{target: foreman, payout: 2}]}
      prefabs: {cost: {cash: 1e12}, effects: [{target: [workshop, plant], cost: 0.5}]}
      conveyors: {cost: {cash: 1e17}, effects: [{speed: 1.25}]} # a speed must cover the whole chain
      # What gold buys is kept through a prestige.
      night_shift: {cost: {gold: 40}, keep: true, effects: [{offline_cap: 16h}]}

    boosts:
      # In one group they add: both at once give ×5, not ×6.
      coffee: {duration: 2h, max_duration: 8h, effects: [{target: worker, payout: 2, group: morale}]}
      bonus_pay: {cost: {gold: 5}, keep: true, duration: 8h, effects: [{target: worker, payout: 3, group: morale}]}

    goals:
      first_million: {earned: {cash: 1e6}, reward: {gold: 5}}
      company_town: {count: {worker: 1e6}, reward: {gold: 10}}
      industrialist: {earned: {cash: 1e18}, reward: {gold: 20}, effects: [{target: worker, payout: 3}]}
      metropolis: {count: {city: 5}, reward: {gold: 50}}

    offers:
      lend_a_hand: {reward: {cash: 1}} # a tap
      coffee_break: {cooldown: 4h, reward: {coffee: 1}}
      payday: {daily_limit: 1, reward: {gold: 2}}
      overtime: {cost: {gold: 10}, warp: 2h}

    # Sell the company for patents.
    prestige: {currency: patents, from: cash, divisor: 1e12, power: 1/5}
