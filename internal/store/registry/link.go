package registry

import (
	"context"
	"strings"
)

// Account is a person at a provider. Its subject may hold any character.
type Account struct {
	Issuer  string `json:"issuer"`
	Subject string `json:"subject"`
}

// ID is a name for the account that is safe in a key, and that no other has.
func (a Account) ID() string { return digest(a.Issuer, a.Subject) }

// link says which player an account signs in as.
type link struct {
	Player string `json:"player"`
}

func linkKey(account string) string { return "link." + account }

// accountKey lists an account under a player. It is written before the link, and counts only while that names them.
func accountKey(player, account string) string { return "account." + player + "." + account }

// PlayerOf returns the player whom the account of an ID is linked to, or "".
func (r Registry) PlayerOf(ctx context.Context, account string) (string, error) {
	found, _, err := get[link](ctx, r, linkKey(account))
	if found == nil {
		return "", err
	}
	return found.Player, nil
}

// Link links an account to a player, if it is linked to nobody or to the one to replace.
// It returns whom the account is then linked to.
func (r Registry) Link(ctx context.Context, account Account, player, replace string) (string, error) {
	linked, err := r.PlayerOf(ctx, account.ID())
	if err != nil || linked == player || linked != "" && linked != replace {
		return linked, err
	}
	_, err = update(ctx, r, accountKey(player, account.ID()), func(*Account) *Account { return &account })
	if err != nil {
		return "", err
	}
	var before string
	now, err := update(ctx, r, linkKey(account.ID()), func(old *link) *link {
		if old == nil {
			return &link{player}
		}
		if before = old.Player; before == replace {
			return &link{player}
		}
		return old
	})
	if err != nil {
		return "", err
	}
	// Whoever is left without the account has no business keeping its subject.
	switch {
	case now.Player != player:
		err = r.put(ctx, accountKey(player, account.ID()), nil)
	case before != "" && before != player:
		err = r.put(ctx, accountKey(before, account.ID()), nil)
	}
	return now.Player, err
}

// Accounts lists those that are linked to a player.
func (r Registry) Accounts(ctx context.Context, player string) (accounts []Account, err error) {
	err = r.Each(ctx, accountKey(player, "*"), func(e Entry) error {
		account, err := decode[Account](e.Value)
		if err != nil {
			return err
		}
		linked, err := r.PlayerOf(ctx, account.ID())
		if linked == player {
			accounts = append(accounts, *account)
		}
		return err
	})
	return accounts, err
}

// Unlink removes all of a player's links.
func (r Registry) Unlink(ctx context.Context, player string) error {
	return r.Each(ctx, accountKey(player, "*"), func(e Entry) error {
		account := strings.TrimPrefix(e.Key, accountKey(player, ""))
		_, err := update(ctx, r, linkKey(account), func(old *link) *link {
			if old != nil && old.Player == player {
				return nil
			}
			return old
		})
		if err != nil {
			return err
		}
		return r.put(ctx, e.Key, nil)
	})
}
