package main

import (
	"context"
	"fmt"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
)

type shownBoard struct {
	Final  bool     `json:"final"`
	Top    []string `json:"top"`
	Own    string   `json:"own,omitempty"`
	Around []string `json:"around"`
}

func readBoard(player *client.Player, c command) answer {
	asked := c.Action
	board, err := player.Board(context.Background(), asked.Name,
		client.WithRows(*asked.Top, *asked.Around), client.RoundsBack(asked.Back))
	if err != nil {
		return answer{To: c.Key, Error: codeOf(err)}
	}
	shown := &shownBoard{Final: board.Final, Top: showRows(board.Top...), Around: showRows(board.Around...)}
	if board.Own != nil {
		shown.Own = showRows(*board.Own)[0]
	}
	return answer{To: c.Key, Board: shown}
}

func showRows(rows ...wire.Row) []string {
	shown := []string{}
	for _, row := range rows {
		shown = append(shown, fmt.Sprintf("%d %s %s", row.Rank, row.Name, row.Score))
	}
	return shown
}

func showGrants(report *event.Report) (shown []string) {
	for _, grant := range report.Grants {
		cause := grant.Name
		if grant.Prize != nil {
			cause = fmt.Sprintf("%s %d", grant.Prize.Board, grant.Prize.Rank)
		}
		shown = append(shown, cause+" "+grant.Gained["gems"].String())
	}
	return shown
}
