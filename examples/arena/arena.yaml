# A game with a fight that main.go decides, and all that a live game needs around it.
game: arena
name: Arena

currencies:
  gems: {}

data:
  name: {} # which the boards show
  tutorial: {size: 16}
  last_fight: {write: backend}

contents:
  main:
    offline: {cap: 12h}
    currencies:
      gold: {start: 20}
      energy: {start: 10, max: 10}
      trophies: {}
    generators:
      squire: {cost: {gold: 10}, growth: 1.15, cycle: 10s, pays: {gold: 1}}
      rest: {start: 1, cycle: 6m, pays: {energy: 1}}
    upgrades:
      sword: {cost: {gold: 50}, growth: 2, max_level: 20}
    timers:
      expedition: {cost: {gold: 10}, duration: 1h, reward: {gold: 200, trophies: 1}}

    boards:
      richest:
        name: Richest of the week
        earned: gold
        every: week
        prizes:
          - {ranks: 1, reward: {gems: 100}}
          - {ranks: 2-10, reward: {gems: 20}}
      league:
        name: Today's league
        earned: gold
        every: day
        groups_of: 20
        prizes:
          - {ranks: 1-3, reward: {gems: 5}}
      legends: {name: Legends, has: trophies}

    notices:
      rested: {name: You are rested and ready to fight., fills: energy}
      returned: {name: Your expedition is back., ends: expedition}
      idle: {name: Your squires have stopped working., capped: true}

experiment:
  id: cheap_swords
  players: new
  variants:
    half_price:
      share: 0.5
      override:
        contents: {main: {upgrades: {sword: {cost: {gold: 25}}}}}
