package archive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
)

// Add stores a draft as the file after the mark's head, and reads it back. It returns the name for the next mark.
func (a *Archive) Add(ctx context.Context, draft *Draft) (head string, size int, err error) {
	previous, _ := parseName(a.mark.Head)
	name := fileName{First: a.mark.Through + 1, Last: draft.Last, id: newID(), previous: previous.id}
	data := draft.finish(name.String())
	if err := a.store.Create(ctx, a.path(name), data); err != nil {
		return "", 0, a.faultOf(name, err)
	}
	stored, _, err := a.load(ctx, name)
	if err == nil && !bytes.Equal(stored, data) {
		err = a.faultOf(name, errors.New("it is not what was written"))
	}
	return name.String(), len(data), err
}

// Check fails unless the archive can be listed, and every file is there and whole.
func (a *Archive) Check(ctx context.Context) error {
	chain, err := a.find(ctx, 0, nil)
	for i := 0; i < len(chain) && err == nil; i++ {
		_, _, err = a.load(ctx, chain[i])
	}
	return err
}

// Tidy fails unless every file is there. It deletes the attempts that no mark can lead to any more: those that follow
// the same file as one of the chain does. Any other may be of a process that is further on than this one.
func (a *Archive) Tidy(ctx context.Context) error {
	files, err := a.list(ctx)
	if err != nil {
		return err
	}
	chain, err := a.chain(files, 0)
	if err != nil {
		return err
	}
	next := map[string]string{}
	for _, name := range chain {
		next[name.previous] = name.id
	}
	for id, name := range files {
		if winner, isDecided := next[name.previous]; !isDecided || winner == id {
			continue
		}
		if err := a.store.Delete(ctx, a.path(name)); err != nil {
			return a.faultOf(name, err)
		}
	}
	return nil
}

// Forget writes each file again that has messages of some players, without them. Their tombstones stay.
// It does all that it can, attempts included, and fails if a file of the chain is missing or damaged.
func (a *Archive) Forget(ctx context.Context, players []string) error {
	files, err := a.list(ctx)
	if err != nil || len(players) == 0 {
		return err
	}
	chain, fault := a.chain(files, 0)
	isErased := setOf(players)
	for _, name := range a.search(ctx, slices.Collect(maps.Values(files)), players) {
		err := a.filter(ctx, name, isErased)
		for errors.Is(err, ErrRaced) {
			err = a.filter(ctx, name, isErased)
		}
		// An attempt may be unfinished, or just deleted.
		if err != nil && slices.Contains(chain, name) {
			fault = cmp.Or(fault, err)
		}
	}
	return cmp.Or(ctx.Err(), fault)
}

func (a *Archive) filter(ctx context.Context, name fileName, isErased map[string]bool) error {
	data, version, err := a.load(ctx, name)
	if err != nil {
		return err
	}
	draft, isChanged := NewDraft(), false
	err = eachMessage(data, name.String(), "", func(m Message) bool {
		if outlasts(m, isErased) {
			draft.Add(m)
		} else {
			isChanged = true
		}
		return true
	})
	if err == nil && isChanged {
		err = a.replace(ctx, name, draft, version)
	}
	if err != nil {
		return a.faultOf(name, err)
	}
	return nil
}

// replace checks the new file first, as the old one is the only copy.
func (a *Archive) replace(ctx context.Context, name fileName, draft *Draft, version string) error {
	data := draft.finish(name.String())
	if err := check(data, name.String()); err != nil {
		return err
	}
	return a.store.Replace(ctx, a.path(name), data, version)
}

// Extended returns the mark, moved on over any files of messages from before a stream's first. A trim has removed
// those, so their marks were stored, and are lost.
func (a *Archive) Extended(ctx context.Context, first uint64) (Mark, error) {
	files, err := a.list(ctx)
	if err != nil {
		return Mark{}, err
	}
	mark := a.mark
	for {
		head, _ := parseName(mark.Head)
		var next fileName
		for _, name := range files {
			if name.previous == head.id && name.Last < first && name.Last > max(next.Last, mark.Through) {
				next = name
			}
		}
		if next.Last == 0 {
			return mark, nil
		}
		mark.Head, mark.Through = next.String(), next.Last
	}
}
