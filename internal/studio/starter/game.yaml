# A starter game. Check it with `idlewell check`, and run it with `idlewell serve`.
# Amounts are exact and may be large (2.5e400). Durations need a unit (600ms, 1h30m, 7d).
game: mygame

# Shared by all of a player's contents. Your backend grants what is bought with money.
currencies:
  gems: {start: 20}

contents:
  main:
    # A player is away from a pause, or 5m after their last action.
    # They then earn half as much, for a day at most.
    offline: {after: 5m, rate: 0.5, cap: 24h}

    currencies:
      coins: {start: 25}
      energy: {start: 3, max: 3}
      stars: {effects: [{bonus: 0.05}]} # each star adds 5% to every payout

    generators:
      well:
        start: 1
        cost: {coins: 10}
        growth: 1.15 # each costs 15% more than the last
        cycle: 1s
        pays: {coins: 1}
        milestones:
          - {at: 25, effects: [{speed: 2}]}
      mill:
        cost: {coins: 500}
        growth: 1.15
        cycle: 10s
        pays: {coins: 120}
        mode: start # runs one cycle for each `start`, until it is automated

    upgrades:
      miller: {cost: {coins: 5000}, effects: [{target: mill, automate: true}]}
      buckets: {cost: {coins: 200}, growth: 5, max_level: 10, effects: [{target: well, payout: 2}]}

    boosts:
      # What gems buy is kept through a prestige.
      rain: {cost: {gems: 5}, keep: true, duration: 4h, max_duration: 12h, effects: [{payout: 2}]}
      wind: {cost: {gems: 3}, keep: true, duration: 1h, effects: [{speed: 3}]}

    timers:
      rest: {duration: 10m, repeat: true, autostart: true, reward: {energy: 1}}
      dig: {cost: {energy: 1}, duration: 2h, reward: {well: 1}}

    # Start again for stars: the square root of all coins ever earned, in millions.
    prestige: {currency: stars, from: coins, divisor: 1e6, power: 1/2}
