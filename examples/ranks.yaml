# A game of ranks: three industries whose tiers make, and cost, the tier below. Missions lead to the next rank, which
# starts the industries over. Cards from capsules stay.
game: ranks
name: Harbour League

currencies:
  pearls: {name: Pearls, start: 20}

x-industry: &industry {tags: [industry]}
x-mission: &mission {tags: [missions], reward: {capsule: 1}}
x-card: &card {max_level: 5}
x-card-price: &card_price "=[1, 3, 6, 10, 15][n]"

contents:
  main:
    name: The harbour
    offline: {cap: 24h}

    currencies:
      crew: {<<: *industry, name: Crew, start: 10}
      fish: {<<: *industry, name: Fish, start: 10}
      timber: {<<: *industry, name: Timber, start: 10}
      salt: {<<: *industry, name: Salt, start: 10}
      net_cards: {name: Net cards}
      axe_cards: {name: Axe cards}
      pan_cards: {name: Pan cards}
      bell_cards: {name: Bell cards}

    generators:
      tavern: {<<: *industry, name: Tavern, start: 1, cycle: 1s, pays: {crew: 1}}

      angler:
        <<: *industry
        name: Angler
        cycle: 2s
        pays: {fish: 2}
        cost: {fish: 10}
        start: 1
        growth: 1.1
      boat:
        <<: *industry
        name: Boat
        cycle: 4s
        pays: {angler: 1}
        cost: {angler: 20, crew: "=20 * (n + 1)"}
      fleet:
        <<: *industry
        name: Fleet
        cycle: 8s
        pays: {boat: 1}
        cost: {boat: 10, crew: "=200 * (n + 1)"}
        requires: {rank: 1}
      port:
        <<: *industry
        name: Port
        cycle: 16s
        pays: {fleet: 1}
        cost: {fleet: 3, crew: "=2000 * (n + 1)"}
        requires: {rank: 4}

      logger:
        <<: *industry
        name: Logger
        cycle: 3s
        pays: {timber: 3}
        cost: {timber: 10}
        growth: 1.1
        requires: {rank: 1}
      camp:
        <<: *industry
        name: Camp
        cycle: 6s
        pays: {logger: 1}
        cost: {logger: 10, crew: "=50 * (n + 1)"}
      sawmill:
        <<: *industry
        name: Sawmill
        cycle: 12s
        pays: {camp: 1}
        cost: {camp: 10, crew: "=500 * (n + 1)"}

      raker:
        <<: *industry
        name: Raker
        cycle: 5s
        pays: {salt: 4}
        cost: {salt: 10}
        growth: 1.1
        requires: {rank: 3}
      lagoon:
        <<: *industry
        name: Lagoon
        cycle: 10s
        pays: {raker: 1}
        cost: {raker: 10, crew: "=100 * (n + 1)"}
      saltworks:
        <<: *industry
        name: Saltworks
        cycle: 20s
        pays: {lagoon: 1}
        cost: {lagoon: 10, crew: "=1000 * (n + 1)"}

    upgrades:
      rank: {name: Rank, max_level: 7, effects: [{target: tavern, payout: 1.5}]}

      net: {<<: *card, name: Fine nets, cost: {net_cards: *card_price}, effects: [{target: angler, payout: 3}]}
      axe: {<<: *card, name: Keen axes, cost: {axe_cards: *card_price}, effects: [{target: logger, payout: 3}]}
      pan: {<<: *card, name: Copper pans, cost: {pan_cards: *card_price}, effects: [{target: raker, payout: 3}]}
      bell:
        name: Harbour bell
        max_level: 4
        cost: {bell_cards: "=[1, 2, 4, 8][n]"}
        effects: [{target: tavern, payout: 2}]

    tables:
      capsule:
        - {weight: 90, reward: {common: 1}}
        - {weight: 8, within: 10, reward: {bell_cards: 1}}
        - {weight: 2, within: 40, reward: {pearls: 25}}
      common:
        - {reward: {net_cards: 1}}
        - {reward: {axe_cards: 1}}
        - {reward: {pan_cards: 1}}

    offers:
      promote:
        name: Take the next rank
        when: "=missions >= 3 * (rank + 1) and rank < 7"
        reset: [industry]
        reward: {rank: 1, capsule: 3}
      free_capsule: {name: Free capsule, cooldown: 6h, charges: 2, reward: {capsule: 1}}
      capsule_crate: {name: Crate of capsules, cost: {pearls: 50}, limit: {count: 3, per: week}, reward: {capsule: 10}}

    goals:
      daily_catch: {name: Daily catch, every: day, since: {earned: {fish: 1e6}}, reward: {pearls: 2}}

      # Three missions for each rank. Each counts from the promotion.
      first_catch: {<<: *mission, name: First catch, since: {earned: {fish: 500}}}
      hire_anglers: {<<: *mission, name: Hire anglers, since: {done: {angler: 20}}}
      launch: {<<: *mission, name: Launch a boat, count: {boat: 1}}

      full_holds: {<<: *mission, name: Full holds, requires: {rank: 1}, since: {earned: {fish: 1e10}}}
      clearing: {<<: *mission, name: A clearing, requires: {rank: 1}, since: {earned: {timber: 1e5}}}
      flotilla: {<<: *mission, name: A flotilla, requires: {rank: 1}, since: {done: {fleet: 1}}}

      fish_market: {<<: *mission, name: Fish market, requires: {rank: 2}, since: {earned: {fish: 1e14}}}
      shipyard: {<<: *mission, name: Shipyard, requires: {rank: 2}, since: {earned: {timber: 1e11}}}
      payday: {<<: *mission, name: Payday, requires: {rank: 2}, since: {spent: {crew: 5e5}}}

      salt_fish: {<<: *mission, name: Salt fish, requires: {rank: 3}, since: {earned: {salt: 1e11}}}
      long_pier: {<<: *mission, name: The long pier, requires: {rank: 3}, since: {earned: {timber: 2e15}}}
      deep_water: {<<: *mission, name: Deep water, requires: {rank: 3}, since: {earned: {fish: 3e16}}}

      home_port: {<<: *mission, name: A home port, requires: {rank: 4}, count: {port: 1}}
      white_coast: {<<: *mission, name: The white coast, requires: {rank: 4}, since: {earned: {salt: 1e14}}}
      collector: {<<: *mission, name: Collector, requires: {rank: 4}, when: "=net + axe + pan >= 10"}

      seven_seas: {<<: *mission, name: Seven seas, requires: {rank: 5}, since: {earned: {fish: 3e21}}}
      great_ark: {<<: *mission, name: The great ark, requires: {rank: 5}, since: {earned: {timber: 2e16}}}
      full_muster: {<<: *mission, name: Full muster, requires: {rank: 5}, since: {spent: {crew: 2e7}}}

      world_market: {<<: *mission, name: World market, requires: {rank: 6}, since: {earned: {fish: 5e21}}}
      salt_mountain: {<<: *mission, name: Salt mountain, requires: {rank: 6}, since: {earned: {salt: 1e16}}}
      bell_ringer: {<<: *mission, name: Bell ringer, requires: {rank: 6}, when: "=bell >= 4"}

  regatta:
    name: Weekend regatta
    schedule: {start: 2027-01-02T00:00, duration: 48h, every: 7d}
    requires: {main.rank: 1}
    currencies:
      miles: {name: Sea miles, start: 10}
    generators:
      dinghy: {name: Dinghy, start: 1, cycle: 2s, pays: {miles: 1}, cost: {miles: 10}, growth: 1.2}
      yacht: {name: Yacht, cycle: 60s, pays: {dinghy: 1}, cost: {dinghy: 25, miles: 1e4}}
    final:
      - {earned: {miles: 1e5}, reward: {pearls: 20}}
      - {earned: {miles: 1e8}, reward: {pearls: 40}}
