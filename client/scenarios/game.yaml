game: test
contents:
  main:
    currencies: {cash: {start: 1000}, honey: {}}
    generators:
      stand: {cost: {cash: 10}, cycle: 1000h, pays: {cash: 1}}
      well: {start: 1, cycle: 1h, pays: {honey: 1000}}
    upgrades:
      sign: {cost: {cash: 100}}
      neon: {cost: {cash: 100}, requires: {sign: 1}}
    offers:
      tap: {cooldown: 1000h, charges: 150, earns: true, reward: {honey: 2}}
      chest: {reward: {cash: 500}, products: {apple: chest, google: chest}}
