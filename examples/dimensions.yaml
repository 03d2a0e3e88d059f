# Eight tiers that make each other, in fractions and at every tick. Each ten that are bought double a tier and raise its
# price. Three layers of reset each start the one below over, and robots buy and reset while the player is away.
game: dimensions
name: Eightfold Sky

x-tier: &tier {mode: flow, cycle: 10s, tags: [tiers, run]}
x-robot: &robot {repeat: true, cost: {}, duration: 10s}

contents:
  main:
    # Each unit of a tier counts as one, so the robots buy fifteen lots of ten and then wait for the player.
    # Raise it to let them go on. A return takes longer with each purchase that they make.
    offline: {actions: 150}

    currencies:
      light: {name: Light, start: 10, tags: [run]}
      shards: {name: Shards}

    generators:
      glimmer:
        <<: *tier
        name: Glimmer
        pays: {light: 10}
        cost: {light: "=10 * 1e3 ^ floor(n / 10)"}
      beacon:
        <<: *tier
        name: Beacon
        pays: {glimmer: 1}
        cost: {light: "=100 * 1e4 ^ floor(n / 10)"}
      comet:
        <<: *tier
        name: Comet
        pays: {beacon: 1}
        cost: {light: "=1e4 * 1e5 ^ floor(n / 10)"}
      moon:
        <<: *tier
        name: Moon
        pays: {comet: 1}
        cost: {light: "=1e6 * 1e6 ^ floor(n / 10)"}
      star:
        <<: *tier
        name: Star
        pays: {moon: 1}
        cost: {light: "=1e9 * 1e8 ^ floor(n / 10)"}
        requires: {lens: 1}
      cluster:
        <<: *tier
        name: Cluster
        pays: {star: 1}
        cost: {light: "=1e13 * 1e10 ^ floor(n / 10)"}
        requires: {lens: 2}
      nebula:
        <<: *tier
        name: Nebula
        pays: {cluster: 1}
        cost: {light: "=1e18 * 1e12 ^ floor(n / 10)"}
        requires: {lens: 3}
      galaxy:
        <<: *tier
        name: Galaxy
        pays: {nebula: 1}
        cost: {light: "=1e24 * 1e15 ^ floor(n / 10)"}
        requires: {lens: 4}

    effects:
      - {target: glimmer, payout: "=2 ^ floor(bought(glimmer) / 10)"}
      - {target: beacon, payout: "=2 ^ floor(bought(beacon) / 10)"}
      - {target: comet, payout: "=2 ^ floor(bought(comet) / 10)"}
      - {target: moon, payout: "=2 ^ floor(bought(moon) / 10)"}
      - {target: star, payout: "=2 ^ floor(bought(star) / 10)"}
      - {target: cluster, payout: "=2 ^ floor(bought(cluster) / 10)"}
      - {target: nebula, payout: "=2 ^ floor(bought(nebula) / 10)"}
      - {target: galaxy, payout: "=2 ^ floor(bought(galaxy) / 10)"}
      - {payout: "=(1.125 + 0.02 * prism) ^ tempo"}

    upgrades:
      tempo: {name: Tempo, tags: [run], cost: {light: 1000}, growth: 10, max_level: 150}
      lens: {name: Lens, tags: [age], max_level: 50, effects: [{payout: 1.5}]}
      prism: {name: Prism, tags: [era], max_level: 20}
      polish: {name: Polish, cost: {shards: 1}, growth: 2, max_level: 3, effects: [{speed: 2}]}
      workshop: {name: Robot workshop, cost: {light: 1e30}}
      foreman: {name: Robot foreman, cost: {shards: 2}}

    offers:
      focus:
        name: Focus
        when: "=[bought(moon), bought(star), bought(cluster), bought(nebula), bought(galaxy)][lens] >= 20 + 10 * max(lens - 4, 0)"
        reset: [run]
        reward: {lens: 1}
      refract:
        name: Refract
        when: "=bought(galaxy) >= 50 + 30 * prism"
        reset: [run, age]
        reward: {prism: 1}
      shatter:
        name: Shatter the sky
        requires: {light: 1e120}
        reset: [run, age, era]
        reward: {shards: "=floor(log10(light) / 50)"}

    timers:
      buy_glimmer: {<<: *robot, name: Glimmer robot, requires: {workshop: 1}, do: {action: buy, item: glimmer, count: 10}}
      buy_beacon: {<<: *robot, name: Beacon robot, requires: {workshop: 1}, do: {action: buy, item: beacon, count: 10}}
      buy_comet: {<<: *robot, name: Comet robot, requires: {workshop: 1}, do: {action: buy, item: comet, count: 10}}
      buy_moon: {<<: *robot, name: Moon robot, requires: {workshop: 1}, do: {action: buy, item: moon, count: 10}}
      buy_star: {<<: *robot, name: Star robot, requires: {workshop: 1}, do: {action: buy, item: star, count: 10}}
      buy_cluster: {<<: *robot, name: Cluster robot, requires: {workshop: 1}, do: {action: buy, item: cluster, count: 10}}
      buy_nebula: {<<: *robot, name: Nebula robot, requires: {workshop: 1}, do: {action: buy, item: nebula, count: 10}}
      buy_galaxy: {<<: *robot, name: Galaxy robot, requires: {workshop: 1}, do: {action: buy, item: galaxy, count: 10}}
      buy_tempo: {<<: *robot, name: Tempo robot, requires: {workshop: 1}, do: {action: buy, item: tempo, count: max}}
      auto_focus: {<<: *robot, name: Focus robot, duration: 1h, requires: {foreman: 1}, do: {action: redeem, item: focus}}
