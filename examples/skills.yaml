# Skills: the player does one thing at a time, and it goes on for up to a day while they are away.
# Gathering never ends. Processing halts when its input runs out. Experience gives levels, and levels give speed.
game: skills
name: Hearth and Hollow

x-task: &task {mode: repeat, slot: hands, start: 1}

contents:
  main:
    offline: {cap: 24h}

    currencies:
      coins: {name: Coins}
      pine: {name: Pine}
      yew: {name: Yew}
      trout: {name: Trout}
      pike: {name: Pike}
      copper: {name: Copper}
      silver: {name: Silver}
      meals: {name: Meals}
      bars: {name: Bars}
      rings: {name: Rings}
      amber: {name: Amber}
      pearls: {name: Pearls}
      felling_xp: {name: Felling experience}
      fishing_xp: {name: Fishing experience}
      mining_xp: {name: Mining experience}
      cooking_xp: {name: Cooking experience}
      smithing_xp: {name: Smithing experience}

    generators:
      fell_pine:
        <<: *task
        name: Fell pine
        tags: [felling]
        cycle: 3s
        pays: {pine: 1, felling_xp: 10}
        drops: [{one_in: 2000, reward: {amber: 1}}]
      fell_yew:
        <<: *task
        name: Fell yew
        tags: [felling]
        cycle: 8s
        pays: {yew: 1, felling_xp: 45}
        requires: {felling_3: 1}
        drops: [{one_in: 400, reward: {amber: 1}}]
      net_trout:
        <<: *task
        name: Net trout
        tags: [fishing]
        cycle: 4s
        pays: {trout: 1, fishing_xp: 12}
      spear_pike:
        <<: *task
        name: Spear pike
        tags: [fishing]
        cycle: 10s
        pays: {pike: 1, fishing_xp: 55}
        requires: {fishing_3: 1}
        drops: [{one_in: 500, reward: {pearls: 1}}]
      dig_copper:
        <<: *task
        name: Dig copper
        tags: [mining]
        cycle: 3s
        pays: {copper: 1, mining_xp: 9}
      dig_silver:
        <<: *task
        name: Dig silver
        tags: [mining]
        cycle: 9s
        pays: {silver: 1, mining_xp: 50}
        requires: {mining_3: 1}
      fry_trout:
        <<: *task
        name: Fry trout
        tags: [cooking]
        cycle: 2s
        uses: {trout: 1, pine: 0.5}
        pays: {meals: 1, cooking_xp: 20}
      smoke_pike:
        <<: *task
        name: Smoke pike
        tags: [cooking]
        cycle: 5s
        uses: {pike: 1, yew: 0.5}
        pays: {meals: 6, cooking_xp: 110}
        requires: {cooking_3: 1}
      smelt_copper:
        <<: *task
        name: Smelt copper
        tags: [smithing]
        cycle: 2s
        uses: {copper: 2, pine: 1}
        pays: {bars: 1, smithing_xp: 35}
      cast_ring:
        <<: *task
        name: Cast a ring
        tags: [smithing]
        cycle: 20s
        uses: {silver: 4, bars: 1}
        pays: {rings: 1, smithing_xp: 600}
        requires: {smithing_3: 1}

    goals:
      felling_2: {name: Felling 2, earned: {felling_xp: 500}, effects: [{target: felling, speed: 1.1}]}
      felling_3: {name: Felling 3, earned: {felling_xp: 5e4}, effects: [{target: felling, speed: 1.1}]}
      felling_4: {name: Felling 4, earned: {felling_xp: 4e5}, effects: [{target: felling, speed: 1.1}]}
      felling_5: {name: Felling 5, earned: {felling_xp: 1e6}, effects: [{target: felling, speed: 1.1}]}
      fishing_2: {name: Fishing 2, earned: {fishing_xp: 500}, effects: [{target: fishing, speed: 1.1}]}
      fishing_3: {name: Fishing 3, earned: {fishing_xp: 5e4}, effects: [{target: fishing, speed: 1.1}]}
      fishing_4: {name: Fishing 4, earned: {fishing_xp: 4e5}, effects: [{target: fishing, speed: 1.1}]}
      fishing_5: {name: Fishing 5, earned: {fishing_xp: 1e6}, effects: [{target: fishing, speed: 1.1}]}
      mining_2: {name: Mining 2, earned: {mining_xp: 500}, effects: [{target: mining, speed: 1.1}]}
      mining_3: {name: Mining 3, earned: {mining_xp: 5e4}, effects: [{target: mining, speed: 1.1}]}
      mining_4: {name: Mining 4, earned: {mining_xp: 4e5}, effects: [{target: mining, speed: 1.1}]}
      mining_5: {name: Mining 5, earned: {mining_xp: 1e6}, effects: [{target: mining, speed: 1.1}]}
      cooking_2: {name: Cooking 2, earned: {cooking_xp: 500}, effects: [{target: cooking, speed: 1.1}]}
      cooking_3: {name: Cooking 3, earned: {cooking_xp: 5e4}, effects: [{target: cooking, speed: 1.1}]}
      cooking_4: {name: Cooking 4, earned: {cooking_xp: 4e5}, effects: [{target: cooking, speed: 1.1}]}
      cooking_5: {name: Cooking 5, earned: {cooking_xp: 1e6}, effects: [{target: cooking, speed: 1.1}]}
      smithing_2: {name: Smithing 2, earned: {smithing_xp: 500}, effects: [{target: smithing, speed: 1.1}]}
      smithing_3: {name: Smithing 3, earned: {smithing_xp: 5e4}, effects: [{target: smithing, speed: 1.1}]}
      smithing_4: {name: Smithing 4, earned: {smithing_xp: 4e5}, effects: [{target: smithing, speed: 1.1}]}
      smithing_5: {name: Smithing 5, earned: {smithing_xp: 1e6}, effects: [{target: smithing, speed: 1.1}]}

    offers:
      sell_meals: {name: Sell 100 meals, cost: {meals: 100}, reward: {coins: 150}}
      sell_rings: {name: Sell 10 rings, cost: {rings: 10}, reward: {coins: 900}}

    upgrades:
      axe: {name: Sharper axe, cost: {coins: 500}, growth: 3, max_level: 4, effects: [{target: felling, speed: 1.2}]}
      rod: {name: Longer rod, cost: {coins: 500}, growth: 3, max_level: 4, effects: [{target: fishing, speed: 1.2}]}
      pick: {name: Harder pick, cost: {bars: 500}, growth: 2, max_level: 4, effects: [{target: mining, speed: 1.2}]}
      charm: {name: Amber charm, cost: {amber: 20}, effects: [{bonus: 0.1}]}
      necklace: {name: Pearl necklace, cost: {pearls: 10, coins: 5000}, effects: [{bonus: 0.25}]}
