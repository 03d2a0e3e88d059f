# yaml-language-server: $schema=../game/game.schema.json
#
# A mine that grows by building. The store fills while the player is away, so
# each visit empties it into a build, and a larger store allows a dearer one.
#
# See its pace with:  idlewell simulate --bot examples/mine.yaml
game: mine
timezone: America/New_York # where days and weekends begin

currencies:
  gems: {start: 15}
  trophies: {}

contents:
  main:
    offline: {rate: 0.5, cap: 6h}

    currencies:
      ore: {start: 20, max: 2_000}
      energy: {start: 5, max: 5}

    generators:
      miner:
        start: 1
        cost: {ore: 10}
        growth: 1.25
        cycle: 5s
        pays: {ore: 1}
        milestones:
          - {at: 25, effects: [{payout: 2}]}
      # A cart waits to be emptied once it has an hour's load, until the lift is built.
      cart: {cost: {ore: 300}, growth: 1.3, cycle: 1m, pays: {ore: 30}, mode: collect, holds: 60}
      drill: {cost: {ore: 8_000}, growth: 1.3, cycle: 30s, pays: {ore: 60}, requires: {shaft: 1}}
      borer: {cost: {ore: 400_000}, growth: 1.3, cycle: 2m, pays: {ore: 4_000}, requires: {deep_shaft: 1}}

    upgrades:
      picks: {cost: {ore: 100}, growth: 8, max_level: 6, effects: [{target: miner, payout: 1.5}]}
      bunks: {cost: {ore: 5_000}, growth: 10, max_level: 3, effects: [{offline_cap: 2h, offline_rate: 0.1}]}
      canteen: {cost: {gems: 60}, effects: [{max: {energy: 3}}]}
      # With no cost these are not for sale: the builds below give them.
      shed: {effects: [{max: {ore: 18_000}}]}
      shaft: {effects: [{payout: 1.5}]}
      silo: {effects: [{max: {ore: 280_000}}]}
      lift: {effects: [{target: cart, automate: true, payout: 3}]}
      depot: {effects: [{max: {ore: 4_700_000}}]}
      deep_shaft: {effects: [{target: [miner, cart, drill], cost: 0.5}]}
      railway: {effects: [{max: {ore: 195_000_000}, speed: 1.5}]}

    boosts:
      dynamite: {duration: 1h, max_duration: 6h, effects: [{payout: 2}]}

    timers:
      rest: {duration: 20m, refill: true, autostart: true, reward: {energy: 1}}
      # Each build needs the one before. Gems finish it: one for each hour that is left.
      # The state lists a finished build under at_limit, so the app can mark it as done.
      build_shed: {cost: {ore: 500}, duration: 2m, reward: {shed: 1}, finish: &hurry {cost: {gems: 1}, per: 1h}}
      build_shaft: {cost: {ore: 12_000}, duration: 4h, reward: {shaft: 1}, finish: *hurry, requires: {shed: 1}}
      build_silo: {cost: {ore: 19_000}, duration: 12h, reward: {silo: 1}, finish: *hurry, requires: {shaft: 1}}
      build_lift: {cost: {ore: 200_000}, duration: 1d, reward: {lift: 1}, finish: *hurry, requires: {silo: 1}}
      build_depot: {cost: {ore: 290_000}, duration: 2d, reward: {depot: 1}, finish: *hurry, requires: {lift: 1}}
      build_deep_shaft: {cost: {ore: 2_000_000}, duration: 4d, reward: {deep_shaft: 1}, finish: *hurry, requires: {depot: 1}}
      build_railway: {cost: {ore: 4_800_000}, duration: 6d, reward: {railway: 1}, finish: *hurry, requires: {deep_shaft: 1}}

    goals:
      prospector: {earned: {ore: 10_000}, reward: {gems: 5}}
      full_crew: {count: {miner: 30, cart: 15}, effects: [{speed: 1.25}]}
      magnate: {earned: {ore: 1e7}, reward: {gems: 20}}
      mother_lode: {earned: {ore: 2e9}, reward: {gems: 100, trophies: 1}}

    offers:
      dig: {cost: {energy: 1}, warp: 3m} # a swing of the pick is worth more as the mine grows
      chest: {cooldown: 20h, reward: {gems: 2}}
      snack: {cost: {gems: 2}, reward: {energy: 5}}
      # The backend awards these once the ad network has confirmed the view.
      ad_dynamite: {backend: true, daily_limit: 6, reward: {dynamite: 1}}
      ad_double: {backend: true, daily_limit: 2, double: true}

  # From Friday evening to Sunday evening, for those who have found their feet.
  # Each weekend starts afresh, and pays out at its end even to a player who is away.
  gold_rush:
    requires: {main.prospector: 1}
    schedule: {start: 2026-01-02T18:00, duration: 48h, every: 7d}
    currencies:
      gold: {}
    generators:
      pan: {start: 1, cost: {gold: 10}, growth: 1.2, cycle: 2s, pays: {gold: 1}}
      sluice: {cost: {gold: 2_000}, growth: 1.2, cycle: 10s, pays: {gold: 100}}
      dredge: {cost: {gold: 1e6}, growth: 1.2, cycle: 1m, pays: {gold: 20_000}}
    upgrades:
      claim: {cost: {gold: 500}, growth: 30, max_level: 4, effects: [{payout: 2}]}
    final:
      - {earned: {gold: 1e6}, reward: {gems: 5}}
      - {earned: {gold: 1e8}, reward: {gems: 10}}
      - {earned: {gold: 5e9}, reward: {gems: 15, trophies: 1}}
