package main

import (
	"context"
	"errors"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
)

func useAccount(account *client.Account, c command) answer {
	a, err := call(context.Background(), account, c)
	a.To = c.Key
	if err != nil {
		a.Error = codeOf(err)
	}
	if conflict, ok := errors.AsType[*wire.Conflict](err); ok {
		for _, progress := range []wire.Progress{conflict.Current, conflict.Linked} {
			a.Both = append(a.Both, progress.Player+" "+summary(progress.State)["cash"])
		}
	}
	return a
}

func call(ctx context.Context, account *client.Account, c command) (answer, error) {
	switch c.Call {
	case "signIn":
		return showSession(account.SignIn(ctx, c.IDToken))
	case "link":
		return showSession(account.Link(ctx, c.Link))
	case "signOut", "startOver":
		leave := map[string]func() error{"signOut": account.SignOut, "startOver": account.StartOver}[c.Call]
		if err := leave(); err != nil {
			return answer{}, err
		}
		return showSession(account.Session(ctx))
	}
	reply, err := account.Purchase(ctx, c.Purchase)
	if err != nil {
		return answer{}, err
	}
	paid := reply.Events[len(reply.Events)-1].Gained["cash"].String()
	if reply.Duplicate {
		paid += " before"
	}
	return answer{Paid: paid}, nil
}

func showSession(session *wire.Session, err error) (answer, error) {
	if err != nil {
		return answer{}, err
	}
	return answer{Player: session.Player}, nil
}
