package game

import (
	"fmt"
	"slices"
	"strings"
)

const maxProductLength = 150

// stores are those that an offer can name a product of.
var stores = []string{"apple", "google", "admob"}

// Product is an offer's id in a store.
type Product struct {
	// Store is "apple", "google" or "admob".
	Store string `json:"store"`
	// ID is the product's or, for "admob", the number of the ad unit.
	ID string `json:"id"`
}

func (c contentParser) parseProducts(o *Offer, f fields) {
	products, consumable := f.optional("products"), f.optional("consumable")
	byStore := products.fields(stores...)
	for _, store := range stores {
		if !byStore.optional(store).present() {
			continue
		}
		for _, n := range byStore.optional(store).oneOrMany() {
			product := Product{store, n.productID(store)}
			if other, isTaken := c.products[product]; isTaken && product.ID != "" {
				n.failf("the product %q is the offer %q already", product.ID, other)
			}
			c.products[product] = o.ID
			o.Products = append(o.Products, product)
		}
	}
	o.NonConsumable = consumable.present() && !consumable.flag()
	if len(o.Products) == 0 {
		if consumable.present() {
			consumable.failf("only an offer with products is consumable or not")
		}
		return
	}
	if backend := f.optional("backend"); backend.present() && !o.Backend {
		backend.failf("an offer with products is the backend's, or a player could take it for nothing")
	}
	o.Backend = true
	if cost := f.optional("cost"); cost.present() && o.isSold() {
		cost.forbidf("a store sets the price of a product, so it has no cost")
	}
	c.sold = append(c.sold, placedOffer{o, products})
}

// isSold reports whether a player pays money for the offer.
func (o *Offer) isSold() bool {
	return slices.ContainsFunc(o.Products, func(p Product) bool { return p.Store != "admob" })
}

type placedOffer struct {
	offer *Offer
	node  node
}

func (n node) productID(store string) string {
	return scalar(n, "", func(id string) (string, error) { return parseProductID(store, id) })
}

func parseProductID(store, id string) (string, error) {
	if store == "admob" { // a callback has only what follows the slash of ca-app-pub-1/2
		id = id[strings.LastIndex(id, "/")+1:]
	}
	isForeign := func(r rune) bool { return r <= ' ' || r > '~' || r == '/' }
	if id == "" || len(id) > maxProductLength || strings.ContainsFunc(id, isForeign) {
		return "", fmt.Errorf("%.70q is not the id of a product; copy it from the store, such as com.example.gems", id)
	}
	return id, nil
}

// checkProducts sees that what a player has paid for can always be given, and that what is not consumable lasts.
func (c contentParser) checkProducts() {
	for _, placed := range c.sold {
		o := placed.offer
		if o.isSold() && c.Schedule != nil {
			placed.node.forbidf("a purchase may be handed in after the event has ended; " +
				"sell it in a content with no schedule, for a shared currency")
		}
		if !o.NonConsumable {
			continue
		}
		hasUpgrade := false
		for _, entry := range o.Reward {
			upgrade, isUpgrade := c.Item(entry.ID).(*Upgrade)
			hasUpgrade = hasUpgrade || isUpgrade
			if isUpgrade && !upgrade.Keep {
				placed.node.forbidf("it is not consumable, so the upgrade %q needs keep: true", entry.ID)
			}
		}
		if !hasUpgrade {
			placed.node.forbidf("it is not consumable, so its reward needs an upgrade, which is what can be restored")
		}
	}
}
