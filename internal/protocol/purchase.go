package protocol

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
)

// MaxQuantity is the most of a product in one purchase.
const MaxQuantity = 1000

var currencyCode = regexp.MustCompile(`^[A-Z]{3}$`)

func readPurchase(m Member) (*event.Purchase, error) {
	members, _, fault := ReadObject(m.Value)
	if fault != nil {
		return nil, errors.New(
			`must be such as {"store": "steam", "product": "gems", "price": 4.99, "currency": "USD"}`)
	}
	p := new(event.Purchase)
	for _, field := range members {
		if err := readPurchaseField(p, field); err != nil {
			return nil, fmt.Errorf("%.70s: %w", field.Key, err)
		}
	}
	switch {
	case p.Store == "" || p.Product == "":
		return nil, errors.New(`needs a "store" and a "product"`)
	case (p.Currency != "" || !p.Price.IsZero()) && !currencyCode.MatchString(p.Currency):
		return nil, errors.New(`a price needs a "currency" of three capitals, such as "USD"`)
	}
	p.Quantity = cmp.Or(p.Quantity, 1)
	return p, nil
}

func readPurchaseField(p *event.Purchase, m Member) (err error) {
	if string(m.Value) == "null" {
		return nil
	}
	switch m.Key {
	case "store":
		p.Store, err = readID(m)
	case "product":
		p.Product, err = m.Text()
	case "order":
		p.Order, err = m.Text()
	case "currency":
		p.Currency, err = m.Text()
	case "price":
		p.Price, err = amount.Parse(m.Scalar())
	case "sandbox":
		p.Sandbox, err = readFlag(m)
	case "ad":
		p.Ad, err = readFlag(m)
	case "quantity":
		if p.Quantity, err = strconv.ParseInt(m.Scalar(), 10, 64); err != nil || p.Quantity < 1 ||
			p.Quantity > MaxQuantity {
			return fmt.Errorf("must be from 1 to %d", MaxQuantity)
		}
	default:
		return errors.New("is no field of a purchase")
	}
	return err
}
