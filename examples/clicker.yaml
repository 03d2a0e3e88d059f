# A clicker: tap for honey, buy twelve kinds of building, and start over with a new queen.
game: clicker
name: Honeyfall
day_starts: "04:00" # a night owl keeps their streak

x-building: &building {cycle: 1s, growth: 1.15, refund: 0.25, tags: [buildings, colony]}

# What each tier of a building's upgrades has in common.
x-tiers:
  - &bee {effects: [{target: bee, payout: 2}], tags: [colony]}
  - &hive {effects: [{target: hive, payout: 2}], tags: [colony]}
  - &meadow {effects: [{target: meadow, payout: 2}], tags: [colony]}
  - &orchard {effects: [{target: orchard, payout: 2}], tags: [colony]}
  - &glasshouse {effects: [{target: glasshouse, payout: 2}], tags: [colony]}
  - &press {effects: [{target: press, payout: 2}], tags: [colony]}
  - &guild {effects: [{target: guild, payout: 2}], tags: [colony]}
  - &airship {effects: [{target: airship, payout: 2}], tags: [colony]}
  - &island {effects: [{target: island, payout: 2}], tags: [colony]}
  - &moon {effects: [{target: moon, payout: 2}], tags: [colony]}
  - &sundial {effects: [{target: sundial, payout: 2}], tags: [colony]}
  - &swarm {effects: [{target: swarm, payout: 2}], tags: [colony]}

currencies:
  amber: {name: Amber}

contents:
  main:
    name: The apiary
    offline: {rate: 0.5, cap: 8h}

    effects:
      - {bonus: "=0.02 * trophies"}
      - {payout: "=1 + 0.03 * crowns"}

    currencies:
      honey: {name: Honey, tags: [colony], meta: {icon: 🍯}}
      crowns: {name: Crowns, meta: {icon: 👑, text: Each adds 3% to all income.}}
      wax: {name: Royal wax, meta: {icon: 🕯️, text: Spend it in the queen's shop.}}

    generators:
      bee: {<<: *building, name: Worker bee, cost: {honey: 12}, pays: {honey: 0.1}}
      hive: {<<: *building, name: Hive, cost: {honey: 90}, pays: {honey: 1}}
      meadow: {<<: *building, name: Meadow, cost: {honey: 1000}, pays: {honey: 7}}
      orchard: {<<: *building, name: Orchard, cost: {honey: 11000}, pays: {honey: 45}}
      glasshouse: {<<: *building, name: Glasshouse, cost: {honey: 1.2e5}, pays: {honey: 280}}
      press: {<<: *building, name: Honey press, cost: {honey: 1.3e6}, pays: {honey: 1700}}
      guild: {<<: *building, name: Beekeepers' guild, cost: {honey: 1.6e7}, pays: {honey: 10000}}
      airship: {<<: *building, name: Pollen airship, cost: {honey: 2e8}, pays: {honey: 62000}}
      island: {<<: *building, name: Floating island, cost: {honey: 2.4e9}, pays: {honey: 4.5e5}}
      moon: {<<: *building, name: Moon garden, cost: {honey: 3e10}, pays: {honey: 3.5e6}}
      sundial: {<<: *building, name: Endless summer, cost: {honey: 3.6e11}, pays: {honey: 3e7}}
      swarm: {<<: *building, name: Star swarm, cost: {honey: 4.5e12}, pays: {honey: 2.5e8}}

    offers:
      # Ten taps a second. A client may save up half a minute's worth, and send them as one count.
      tap:
        name: Dip the spoon
        cooldown: 100ms
        charges: 300
        earns: true
        reward: {honey: "=2 ^ spoon + 0.005 * (1 + ladle) * rate(honey)"}
      bloom: {name: Golden bloom, cooldown: 20m, reward: {luck: 1}}
      daily:
        name: Morning visit
        daily_limit: 1
        reward: {amber: "=[1, 2, 3, 4, 5, 7, 10][streak - 1]"}
      long_day: {name: A long summer day, cost: {amber: 20}, warp: 4h}
      new_queen:
        name: Crown a new queen
        when: "=(earned(honey) / 1e9) ^ (1/3) >= crowns + 10"
        reset: [colony]
        reward:
          crowns: &gain "=floor((earned(honey) / 1e9) ^ (1/3)) - crowns"
          wax: *gain

    tables:
      luck:
        - {name: A lucky find, weight: 60, reward: {honey: "=20 + 600 * rate(honey)"}}
        - {name: A frenzy, weight: 35, reward: {frenzy: 1}}
        - {name: A drop of amber, weight: 5, within: 15, reward: {amber: 5}}

    boosts:
      frenzy: {name: Frenzy, duration: 90s, stacking: refresh, effects: [{payout: 7}]}

    upgrades:
      spoon: {name: Bigger spoon, cost: {honey: "=100 * 8 ^ n"}, max_level: 6, tags: [colony]}
      ladle: {name: Silver ladle, cost: {honey: "=5e4 * 100 ^ n"}, max_level: 6, tags: [colony]}

      # The queen's shop. These are not tagged colony, so a new queen keeps them.
      night_shift: {name: Night shift, cost: {wax: 10}, effects: [{offline_rate: 0.5}]}
      cellar: {name: Deep cellar, cost: {wax: 40}, effects: [{offline_cap: 16h}]}
      dowry: {name: Royal dowry, cost: {wax: 150}, effects: [{cost: 0.8}]}
      dynasty: {name: Dynasty, cost: {wax: 600}, effects: [{payout: "=1 + 0.1 * new_queen"}]}
      heirloom: {name: Heirloom, cost: {wax: "=[100, 500, 2000, 6000][n]"}, max_level: 4, effects: [{payout: 1.25}]}
      jelly: {name: Royal jelly, cost: {wax: 3000}, effects: [{payout: "=1 + 0.01 * trophies"}]}

      # Synergies: one building lifts another.
      flower_paths:
        name: Flower paths
        requires: {meadow: 15}
        cost: {honey: 5e6}
        effects: [{target: meadow, payout: "=1 + 0.01 * bee"}]
        tags: [colony]
      orchard_hives:
        name: Orchard hives
        requires: {orchard: 15}
        cost: {honey: 1e8}
        effects: [{target: orchard, payout: "=1 + 0.01 * hive"}]
        tags: [colony]
      guild_presses:
        name: Guild presses
        requires: {guild: 15}
        cost: {honey: 1e11}
        effects: [{target: guild, payout: "=1 + 0.01 * press"}]
        tags: [colony]
      sky_harbours:
        name: Sky harbours
        requires: {island: 15}
        cost: {honey: 1e13}
        effects: [{target: island, payout: "=1 + 0.01 * airship"}]
        tags: [colony]
      moon_seedlings:
        name: Moon seedlings
        requires: {moon: 15}
        cost: {honey: 5e14}
        effects: [{target: moon, payout: "=1 + 0.01 * glasshouse"}]
        tags: [colony]
      one_great_swarm:
        name: One great swarm
        requires: {swarm: 15}
        cost: {honey: 5e17}
        effects: [{target: swarm, payout: "=1 + 0.001 * buildings"}]
        tags: [colony]

      # Eight doublings for each building.
      bee_1: {<<: *bee, name: Brisk bees, requires: {bee: 1}, cost: {honey: 120}}
      bee_2: {<<: *bee, name: Tidy bees, requires: {bee: 5}, cost: {honey: 600}}
      bee_3: {<<: *bee, name: Seasoned bees, requires: {bee: 20}, cost: {honey: 7200}}
      bee_4: {<<: *bee, name: Prized bees, requires: {bee: 40}, cost: {honey: 1.2e5}}
      bee_5: {<<: *bee, name: Gilded bees, requires: {bee: 60}, cost: {honey: 2.4e6}}
      bee_6: {<<: *bee, name: Famous bees, requires: {bee: 75}, cost: {honey: 2.4e7}}
      bee_7: {<<: *bee, name: Fabled bees, requires: {bee: 90}, cost: {honey: 2.4e8}}
      bee_8: {<<: *bee, name: Eternal bees, requires: {bee: 100}, cost: {honey: 1.2e9}}
      hive_1: {<<: *hive, name: Brisk hives, requires: {hive: 1}, cost: {honey: 900}}
      hive_2: {<<: *hive, name: Tidy hives, requires: {hive: 5}, cost: {honey: 4500}}
      hive_3: {<<: *hive, name: Seasoned hives, requires: {hive: 20}, cost: {honey: 54000}}
      hive_4: {<<: *hive, name: Prized hives, requires: {hive: 40}, cost: {honey: 9e5}}
      hive_5: {<<: *hive, name: Gilded hives, requires: {hive: 60}, cost: {honey: 1.8e7}}
      hive_6: {<<: *hive, name: Famous hives, requires: {hive: 75}, cost: {honey: 1.8e8}}
      hive_7: {<<: *hive, name: Fabled hives, requires: {hive: 90}, cost: {honey: 1.8e9}}
      hive_8: {<<: *hive, name: Eternal hives, requires: {hive: 100}, cost: {honey: 9e9}}
      meadow_1: {<<: *meadow, name: Brisk meadows, requires: {meadow: 1}, cost: {honey: 10000}}
      meadow_2: {<<: *meadow, name: Tidy meadows, requires: {meadow: 5}, cost: {honey: 50000}}
      meadow_3: {<<: *meadow, name: Seasoned meadows, requires: {meadow: 20}, cost: {honey: 6e5}}
      meadow_4: {<<: *meadow, name: Prized meadows, requires: {meadow: 40}, cost: {honey: 1e7}}
      meadow_5: {<<: *meadow, name: Gilded meadows, requires: {meadow: 60}, cost: {honey: 2e8}}
      meadow_6: {<<: *meadow, name: Famous meadows, requires: {meadow: 75}, cost: {honey: 2e9}}
      meadow_7: {<<: *meadow, name: Fabled meadows, requires: {meadow: 90}, cost: {honey: 2e10}}
      meadow_8: {<<: *meadow, name: Eternal meadows, requires: {meadow: 100}, cost: {honey: 1e11}}
      orchard_1: {<<: *orchard, name: Brisk orchards, requires: {orchard: 1}, cost: {honey: 1.1e5}}
      orchard_2: {<<: *orchard, name: Tidy orchards, requires: {orchard: 5}, cost: {honey: 5.5e5}}
      orchard_3: {<<: *orchard, name: Seasoned orchards, requires: {orchard: 20}, cost: {honey: 6.6e6}}
      orchard_4: {<<: *orchard, name: Prized orchards, requires: {orchard: 40}, cost: {honey: 1.1e8}}
      orchard_5: {<<: *orchard, name: Gilded orchards, requires: {orchard: 60}, cost: {honey: 2.2e9}}
      orchard_6: {<<: *orchard, name: Famous orchards, requires: {orchard: 75}, cost: {honey: 2.2e10}}
      orchard_7: {<<: *orchard, name: Fabled orchards, requires: {orchard: 90}, cost: {honey: 2.2e11}}
      orchard_8: {<<: *orchard, name: Eternal orchards, requires: {orchard: 100}, cost: {honey: 1.1e12}}
      glasshouse_1: {<<: *glasshouse, name: Brisk glasshouses, requires: {glasshouse: 1}, cost: {honey: 1.2e6}}
      glasshouse_2: {<<: *glasshouse, name: Tidy glasshouses, requires: {glasshouse: 5}, cost: {honey: 6e6}}
      glasshouse_3: {<<: *glasshouse, name: Seasoned glasshouses, requires: {glasshouse: 20}, cost: {honey: 7.2e7}}
      glasshouse_4: {<<: *glasshouse, name: Prized glasshouses, requires: {glasshouse: 40}, cost: {honey: 1.2e9}}
      glasshouse_5: {<<: *glasshouse, name: Gilded glasshouses, requires: {glasshouse: 60}, cost: {honey: 2.4e10}}
      glasshouse_6: {<<: *glasshouse, name: Famous glasshouses, requires: {glasshouse: 75}, cost: {honey: 2.4e11}}
      glasshouse_7: {<<: *glasshouse, name: Fabled glasshouses, requires: {glasshouse: 90}, cost: {honey: 2.4e12}}
      glasshouse_8: {<<: *glasshouse, name: Eternal glasshouses, requires: {glasshouse: 100}, cost: {honey: 1.2e13}}
      press_1: {<<: *press, name: Brisk presses, requires: {press: 1}, cost: {honey: 1.3e7}}
      press_2: {<<: *press, name: Tidy presses, requires: {press: 5}, cost: {honey: 6.5e7}}
      press_3: {<<: *press, name: Seasoned presses, requires: {press: 20}, cost: {honey: 7.8e8}}
      press_4: {<<: *press, name: Prized presses, requires: {press: 40}, cost: {honey: 1.3e10}}
      press_5: {<<: *press, name: Gilded presses, requires: {press: 60}, cost: {honey: 2.6e11}}
      press_6: {<<: *press, name: Famous presses, requires: {press: 75}, cost: {honey: 2.6e12}}
      press_7: {<<: *press, name: Fabled presses, requires: {press: 90}, cost: {honey: 2.6e13}}
      press_8: {<<: *press, name: Eternal presses, requires: {press: 100}, cost: {honey: 1.3e14}}
      guild_1: {<<: *guild, name: Brisk guilds, requires: {guild: 1}, cost: {honey: 1.6e8}}
      guild_2: {<<: *guild, name: Tidy guilds, requires: {guild: 5}, cost: {honey: 8e8}}
      guild_3: {<<: *guild, name: Seasoned guilds, requires: {guild: 20}, cost: {honey: 9.6e9}}
      guild_4: {<<: *guild, name: Prized guilds, requires: {guild: 40}, cost: {honey: 1.6e11}}
      guild_5: {<<: *guild, name: Gilded guilds, requires: {guild: 60}, cost: {honey: 3.2e12}}
      guild_6: {<<: *guild, name: Famous guilds, requires: {guild: 75}, cost: {honey: 3.2e13}}
      guild_7: {<<: *guild, name: Fabled guilds, requires: {guild: 90}, cost: {honey: 3.2e14}}
      guild_8: {<<: *guild, name: Eternal guilds, requires: {guild: 100}, cost: {honey: 1.6e15}}
      airship_1: {<<: *airship, name: Brisk airships, requires: {airship: 1}, cost: {honey: 2e9}}
      airship_2: {<<: *airship, name: Tidy airships, requires: {airship: 5}, cost: {honey: 1e10}}
      airship_3: {<<: *airship, name: Seasoned airships, requires: {airship: 20}, cost: {honey: 1.2e11}}
      airship_4: {<<: *airship, name: Prized airships, requires: {airship: 40}, cost: {honey: 2e12}}
      airship_5: {<<: *airship, name: Gilded airships, requires: {airship: 60}, cost: {honey: 4e13}}
      airship_6: {<<: *airship, name: Famous airships, requires: {airship: 75}, cost: {honey: 4e14}}
      airship_7: {<<: *airship, name: Fabled airships, requires: {airship: 90}, cost: {honey: 4e15}}
      airship_8: {<<: *airship, name: Eternal airships, requires: {airship: 100}, cost: {honey: 2e16}}
      island_1: {<<: *island, name: Brisk islands, requires: {island: 1}, cost: {honey: 2.4e10}}
      island_2: {<<: *island, name: Tidy islands, requires: {island: 5}, cost: {honey: 1.2e11}}
      island_3: {<<: *island, name: Seasoned islands, requires: {island: 20}, cost: {honey: 1.4e12}}
      island_4: {<<: *island, name: Prized islands, requires: {island: 40}, cost: {honey: 2.4e13}}
      island_5: {<<: *island, name: Gilded islands, requires: {island: 60}, cost: {honey: 4.8e14}}
      island_6: {<<: *island, name: Famous islands, requires: {island: 75}, cost: {honey: 4.8e15}}
      island_7: {<<: *island, name: Fabled islands, requires: {island: 90}, cost: {honey: 4.8e16}}
      island_8: {<<: *island, name: Eternal islands, requires: {island: 100}, cost: {honey: 2.4e17}}
      moon_1: {<<: *moon, name: Brisk moon gardens, requires: {moon: 1}, cost: {honey: 3e11}}
      moon_2: {<<: *moon, name: Tidy moon gardens, requires: {moon: 5}, cost: {honey: 1.5e12}}
      moon_3: {<<: *moon, name: Seasoned moon gardens, requires: {moon: 20}, cost: {honey: 1.8e13}}
      moon_4: {<<: *moon, name: Prized moon gardens, requires: {moon: 40}, cost: {honey: 3e14}}
      moon_5: {<<: *moon, name: Gilded moon gardens, requires: {moon: 60}, cost: {honey: 6e15}}
      moon_6: {<<: *moon, name: Famous moon gardens, requires: {moon: 75}, cost: {honey: 6e16}}
      moon_7: {<<: *moon, name: Fabled moon gardens, requires: {moon: 90}, cost: {honey: 6e17}}
      moon_8: {<<: *moon, name: Eternal moon gardens, requires: {moon: 100}, cost: {honey: 3e18}}
      sundial_1: {<<: *sundial, name: Brisk summers, requires: {sundial: 1}, cost: {honey: 3.6e12}}
      sundial_2: {<<: *sundial, name: Tidy summers, requires: {sundial: 5}, cost: {honey: 1.8e13}}
      sundial_3: {<<: *sundial, name: Seasoned summers, requires: {sundial: 20}, cost: {honey: 2.2e14}}
      sundial_4: {<<: *sundial, name: Prized summers, requires: {sundial: 40}, cost: {honey: 3.6e15}}
      sundial_5: {<<: *sundial, name: Gilded summers, requires: {sundial: 60}, cost: {honey: 7.2e16}}
      sundial_6: {<<: *sundial, name: Famous summers, requires: {sundial: 75}, cost: {honey: 7.2e17}}
      sundial_7: {<<: *sundial, name: Fabled summers, requires: {sundial: 90}, cost: {honey: 7.2e18}}
      sundial_8: {<<: *sundial, name: Eternal summers, requires: {sundial: 100}, cost: {honey: 3.6e19}}
      swarm_1: {<<: *swarm, name: Brisk swarms, requires: {swarm: 1}, cost: {honey: 4.5e13}}
      swarm_2: {<<: *swarm, name: Tidy swarms, requires: {swarm: 5}, cost: {honey: 2.2e14}}
      swarm_3: {<<: *swarm, name: Seasoned swarms, requires: {swarm: 20}, cost: {honey: 2.7e15}}
      swarm_4: {<<: *swarm, name: Prized swarms, requires: {swarm: 40}, cost: {honey: 4.5e16}}
      swarm_5: {<<: *swarm, name: Gilded swarms, requires: {swarm: 60}, cost: {honey: 9e17}}
      swarm_6: {<<: *swarm, name: Famous swarms, requires: {swarm: 75}, cost: {honey: 9e18}}
      swarm_7: {<<: *swarm, name: Fabled swarms, requires: {swarm: 90}, cost: {honey: 9e19}}
      swarm_8: {<<: *swarm, name: Eternal swarms, requires: {swarm: 100}, cost: {honey: 4.5e20}}

    goals:
      busy_day: {name: A busy day, every: day, since: {done: {tap: 500}}, reward: {amber: 2}}
      bloom_hunter: {name: Bloom hunter, every: week, since: {done: {bloom: 10}}, reward: {amber: 10}}

      # Achievements. Each adds 2% to all income.
      honey_3: {name: A spoonful, earned: {honey: 1e3}, tags: [trophies]}
      honey_6: {name: A jar, earned: {honey: 1e6}, tags: [trophies]}
      honey_9: {name: A barrel, earned: {honey: 1e9}, tags: [trophies]}
      honey_12: {name: A lake, earned: {honey: 1e12}, tags: [trophies]}
      honey_15: {name: A sea, earned: {honey: 1e15}, tags: [trophies]}
      honey_18: {name: A honey world, earned: {honey: 1e18}, tags: [trophies]}
      many_bee: {name: Fifty bees, count: {bee: 50}, tags: [trophies]}
      many_hive: {name: Fifty hives, count: {hive: 50}, tags: [trophies]}
      many_meadow: {name: Fifty meadows, count: {meadow: 50}, tags: [trophies]}
      many_orchard: {name: Fifty orchards, count: {orchard: 50}, tags: [trophies]}
      many_glasshouse: {name: Fifty glasshouses, count: {glasshouse: 50}, tags: [trophies]}
      many_press: {name: Fifty presses, count: {press: 50}, tags: [trophies]}
      many_guild: {name: Fifty guilds, count: {guild: 50}, tags: [trophies]}
      many_airship: {name: Fifty airships, count: {airship: 50}, tags: [trophies]}
      many_island: {name: Fifty islands, count: {island: 50}, tags: [trophies]}
      many_moon: {name: Fifty moon gardens, count: {moon: 50}, tags: [trophies]}
      many_sundial: {name: Fifty summers, count: {sundial: 50}, tags: [trophies]}
      many_swarm: {name: Fifty swarms, count: {swarm: 50}, tags: [trophies]}
      sticky_fingers: {name: Sticky fingers, when: "=tap >= 1000", tags: [trophies]}
      tireless: {name: Tireless, when: "=tap >= 100_000", tags: [trophies]}
      village: {name: Bee village, when: "=buildings >= 100", tags: [trophies]}
      city: {name: Bee city, when: "=buildings >= 1000", tags: [trophies]}
      empire: {name: Bee empire, when: "=buildings >= 2000", tags: [trophies]}
      succession: {name: Succession, when: "=new_queen >= 1", tags: [trophies]}
      old_line: {name: An old line, when: "=new_queen >= 7", tags: [trophies]}
      regular: {name: A regular, when: "=daily >= 25", tags: [trophies]}
