game: test
currencies: {gems: {start: 10, meta: {contents: {decoy: {}}}}}
contents:
  main:
    currencies: {cash: {start: 100}, ore: {}, oil: {max: 50}, gas: {}, mana: {}}
    generators:
      stand: {cost: {cash: 1}, cycle: 1000h, pays: {cash: 1}}
      drill: {start: 1, cycle: 700ms, pays: {ore: 0.3, oil: 1}}
      press: {start: 1, cycle: 30s, pays: {gems: 1}, mode: start}
      well: {start: 1, cycle: 10ms, pays: {gas: 1}, mode: collect, holds: 3}
      vault: {cost: {cash: 1}, cycle: 1h, pays: {cash: 1}, requires: {stand: 50}}
    boosts:
      rush: {cost: {gems: 1}, duration: 1h, effects: [{speed: 1.5}]}
    timers:
      build: {cost: {}, duration: 1h, finish: {cost: {gems: 1}}}
      spell: {cost: {}, duration: 10m, continuous: true, reward: {mana: 0.25}}
    offers:
      trade: {cost: {gems: 1}, reward: {cash: 5}}
    prestige: {currency: mana, from: gas, power: 1}
  "2":
    currencies: {constructor: {start: 1}}
  luck:
    name: Lucky dip
    currencies: {coins: {start: 100}}
    generators: {slot: {cost: {coins: "=10 * (n + 1)"}, refund: 0.5, cycle: 1000h, pays: {coins: 1}}}
    tables: {box: [{weight: 3, reward: {coins: 2}}, {weight: 1, within: 5, reward: {coins: "=1 + 1"}}]}
    offers: {dip: {cooldown: 1h, charges: 10, earns: true, reward: {box: "=1"}}}
    goals: {dips: {every: month, since: {done: {dip: 16}}}}
  farm:
    currencies: {grain: {start: 100}, bread: {}, logs: {start: 2}, ash: {}, coins: {start: 5}}
    generators:
      field: {start: 1, mode: flow, cycle: 1m, pays: {grain: 6}}
      oven: {start: 1, mode: flow, cycle: 1m, uses: {grain: 36}, pays: {bread: 12}, stoppable: true}
      burn: {start: 1, mode: repeat, cycle: 1m, uses: {logs: 1}, pays: {ash: 3}}
    upgrades: {sign: {cost: {coins: 5}}}
    timers: {buyer: {cost: {}, duration: 30m, repeat: true, do: {action: buy, item: sign}}}
