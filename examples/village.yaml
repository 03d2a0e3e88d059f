# A village: everyone eats, jobs fill the stores, and three converters in a row turn wood into tools.
# Whoever finds too little grain works that much less, and farmers feed themselves.
game: village
name: Alder Ford
tick: 200ms

x-job: &job {mode: flow, cycle: 1s, tags: [people], cost: {villager: 1}, refund: 1}
x-converter: &converter {mode: flow, cycle: 1s, tags: [works], stoppable: true, growth: 1.9}

contents:
  main:
    currencies:
      grain: {name: Grain, start: 40, max: 500}
      wood: {name: Wood, start: 10, max: 300}
      ore: {name: Ore, max: 200}
      charcoal: {name: Charcoal, max: 100}
      iron: {name: Iron, max: 60}
      tools: {name: Tools, max: 40}
      lore: {name: Lore, max: 250}
      beams: {name: Beams}
      gears: {name: Gears}

    generators:
      field: {name: Field, mode: flow, cycle: 1s, start: 1, pays: {grain: 0.6}, cost: {grain: 10}, growth: 1.15}
      copse: {name: Copse, mode: flow, cycle: 10s, start: 1, pays: {wood: 1}, cost: {grain: 60}, growth: 1.5}
      villager: {name: Idle villager, mode: flow, cycle: 1s, tags: [people], uses: {grain: 0.5}, priority: 1}

      # To sell a job is to get its villager back.
      farmer: {<<: *job, name: Farmer, pays: {grain: 1}, when: "=farmer < people / 4"}
      woodcutter: {<<: *job, name: Woodcutter, uses: {grain: 0.8}, pays: {wood: 0.2}, when: "=woodcutter < people / 3"}
      scribe: {<<: *job, name: Scribe, uses: {grain: 0.8}, pays: {lore: 0.01}, when: "=scribe < people / 5"}
      miner:
        <<: *job
        name: Miner
        uses: {grain: 1}
        pays: {ore: 0.05}
        requires: {mining: 1}
        when: "=miner < people / 5"

      kiln:
        <<: *converter
        name: Kiln
        uses: {wood: 0.1}
        pays: {charcoal: 0.02}
        cost: {wood: 200}
        requires: {burning: 1}
      bloomery:
        <<: *converter
        name: Bloomery
        uses: {charcoal: 0.015, ore: 0.02}
        pays: {iron: 0.004}
        cost: {ore: 150}
        requires: {smelting: 1}
      smithy:
        <<: *converter
        name: Smithy
        uses: {iron: 0.003, wood: 0.02}
        pays: {tools: 0.0006}
        cost: {iron: 50}
        requires: {smithing: 1}

    upgrades:
      hut: {name: Hut, cost: {wood: 15}, growth: 1.6, max_level: 12}
      barn:
        name: Barn
        cost: {wood: 120}
        growth: 1.3
        max_level: 12
        effects: [{max: {grain: 1500, wood: 400, ore: 150}}]
      warehouse:
        name: Warehouse
        cost: {beams: 4}
        growth: 1.4
        max_level: 8
        effects: [{max: {charcoal: 100, iron: 60, tools: 40}}]
      library: {name: Library, cost: {beams: 2}, growth: 1.35, max_level: 10, effects: [{max: {lore: 500}}]}

      # Research
      rotation: {name: Crop rotation, cost: {lore: 30}, effects: [{target: [field, farmer], payout: 1.5}]}
      carpentry: {name: Carpentry, cost: {lore: 100}}
      mining: {name: Mining, cost: {lore: 240}, requires: {carpentry: 1}}
      burning: {name: Charcoal burning, cost: {lore: 700}, requires: {mining: 1}}
      smelting: {name: Smelting, cost: {lore: 1500}, requires: {burning: 1}}
      smithing: {name: Smithing, cost: {lore: 2500}, requires: {smelting: 1}}
      ploughs: {name: Iron ploughs, cost: {lore: 3000, tools: 20}, effects: [{target: [field, farmer], payout: 2}]}
      saws: {name: Saws, cost: {lore: 3500, tools: 50}, effects: [{target: woodcutter, payout: 2}]}
      bellows: {name: Bellows, cost: {lore: 4000, gears: 4}, effects: [{target: works, speed: 1.5}]}
      mill: {name: Water mill, cost: {lore: 5000, gears: 15}, effects: [{bonus: 0.5}]}

    offers:
      forage: {name: Forage, cooldown: 1s, charges: 10, reward: {grain: 1}}
      settle:
        name: Take in a traveller
        cost: {grain: "=20 + 15 * people"}
        reward: {villager: 1}
        when: "=people < 3 * hut"
      hew: {name: Hew a beam, cost: {wood: 250}, reward: {beams: 1}, requires: {carpentry: 1}}
      cut: {name: Cut a gear, cost: {iron: 40, tools: 60}, reward: {gears: 1}, requires: {smithing: 1}}

    goals:
      hamlet: {name: Hamlet, when: "=people >= 10", effects: [{target: people, bonus: 0.1}]}
      town: {name: Market town, when: "=people >= 30", effects: [{target: people, bonus: 0.25}]}
      toolmakers: {name: Toolmakers, earned: {tools: 2000}, effects: [{target: smithy, payout: 1.25}]}
