# From one lemonade stand to an oil company.
#
# The figures of the ten businesses, their managers and milestones, and the angel
# formula are AdVenture Capitalist's, as its players' wiki and its clones give them.
game: lemonade

currencies:
  gems: {start: 20}

contents:
  main:
    offline: {after: 5m} # away, a player earns in full and for any length of time

    currencies:
      cash: {start: 5}
      energy: {start: 5, max: 5}
      angels: {effects: [{bonus: 0.02}]}

    generators:
      # A business runs one cycle for each `start`, until it has a manager.
      lemonade:
        start: 1
        cost: {cash: 3.738}
        growth: 1.07
        cycle: 600ms
        pays: {cash: 1}
        <<: &business
          mode: start
          milestones:
            - {at: 25, effects: [{speed: 2}]}
            - {at: 50, effects: [{speed: 2}]}
            - {at: 100, effects: [{speed: 2}]}
            - {at: 200, effects: [{speed: 2}]}
            - {at: 300, effects: [{speed: 2}]}
            - {at: 400, effects: [{speed: 2}]}
      newspaper: {<<: *business, cost: {cash: 60}, growth: 1.15, cycle: 3s, pays: {cash: 60}}
      car_wash: {<<: *business, cost: {cash: 720}, growth: 1.14, cycle: 6s, pays: {cash: 540}}
      pizza: {<<: *business, cost: {cash: 8_640}, growth: 1.13, cycle: 12s, pays: {cash: 4_320}}
      donut: {<<: *business, cost: {cash: 103_680}, growth: 1.12, cycle: 24s, pays: {cash: 51_840}}
      shrimp: {<<: *business, cost: {cash: 1_244_160}, growth: 1.11, cycle: 96s, pays: {cash: 622_080}}
      hockey: {<<: *business, cost: {cash: 14_929_920}, growth: 1.1, cycle: 384s, pays: {cash: 7_464_960}}
      movie: {<<: *business, cost: {cash: 179_159_040}, growth: 1.09, cycle: 1536s, pays: {cash: 89_579_520}}
      bank: {<<: *business, cost: {cash: 2_149_908_480}, growth: 1.08, cycle: 6144s, pays: {cash: 1_074_954_240}}
      oil: {<<: *business, cost: {cash: 25_798_901_760}, growth: 1.07, cycle: 36864s, pays: {cash: 29_668_737_024}}

    upgrades:
      lemonade_manager: {cost: {cash: 1_000}, effects: [{target: lemonade, automate: true}]}
      newspaper_manager: {cost: {cash: 15_000}, effects: [{target: newspaper, automate: true}]}
      car_wash_manager: {cost: {cash: 100_000}, effects: [{target: car_wash, automate: true}]}
      pizza_manager: {cost: {cash: 500_000}, effects: [{target: pizza, automate: true}]}
      donut_manager: {cost: {cash: 1_200_000}, effects: [{target: donut, automate: true}]}
      shrimp_manager: {cost: {cash: 10_000_000}, effects: [{target: shrimp, automate: true}]}
      hockey_manager: {cost: {cash: 111_111_111}, effects: [{target: hockey, automate: true}]}
      movie_manager: {cost: {cash: 555_555_555}, effects: [{target: movie, automate: true}]}
      bank_manager: {cost: {cash: 10_000_000_000}, effects: [{target: bank, automate: true}]}
      oil_manager: {cost: {cash: 100_000_000_000}, effects: [{target: oil, automate: true}]}

    boosts:
      # What gems buy is kept through a prestige.
      rush: {cost: {gems: 1}, keep: true, duration: 30m, stacking: stack, effects: [{speed: 1.5}]}
      # With no cost it is not for sale: the backend grants it once an ad is verified.
      ad: {duration: 4h, max_duration: 24h, effects: [{payout: 2}]}
      # A campaign's reward, which runs the first three businesses for those with no managers yet.
      crowd:
        duration: 10m
        effects: [{target: [lemonade, newspaper, car_wash], automate: true}, {bonus: 0.5}]

    timers:
      regen: {duration: 5m, repeat: true, autostart: true, reward: {energy: 1}}
      hustle: {cost: {energy: 1}, duration: 10s, continuous: true, reward: {cash: 0.25}}
      campaign: {cost: {energy: 3}, duration: 1m, reward: {crowd: 1}}

    prestige: {currency: angels, from: cash, scale: 150, divisor: 1e15, power: 1/2}
