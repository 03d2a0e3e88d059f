package archive

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/idlewell/idlewell/internal/text/display"
)

const (
	// Variable names another place for the archive than the one in the marks, as on a machine that mounts it elsewhere.
	Variable = "IDLEWELL_ARCHIVE"
	// searchers is how many headers are read at a time.
	searchers = 16
)

// Archive is a stream's files, as far as a mark leads.
type Archive struct {
	mark  Mark
	url   string
	store Store
}

// Open finds the archive of a mark, for a reader.
func Open(mark Mark) (*Archive, error) { return OpenAt(mark, cmp.Or(os.Getenv(Variable), mark.URL)) }

// OpenAt is Open at a given place.
func OpenAt(mark Mark, url string) (a *Archive, err error) {
	a = &Archive{mark: mark, url: url}
	if url, err = Locate(url); err == nil {
		a.url = url
		a.store, err = openStore(url)
	}
	if err != nil {
		return nil, a.fault(err)
	}
	return a, nil
}

// Mark returns the one that it was opened with.
func (a *Archive) Mark() Mark { return a.mark }

// URL returns where it is, as a mark would have it.
func (a *Archive) URL() string { return a.url }

// Error says what is missing without the archive. It hides its cause, which is no outage of the broker.
type Error struct{ text string }

func (e *Error) Error() string { return e.text }

func (a *Archive) fault(cause error) error {
	switch {
	case errors.Is(cause, context.Canceled) || errors.Is(cause, ErrRaced):
		return cause
	case a.mark.Head == "":
		return &Error{fmt.Sprintf("the archive at %s: %v", a.url, cause)}
	}
	return &Error{fmt.Sprintf("the records up to %s are in the archive at %s, but %v",
		display.Time(a.mark.Time), a.url, cause)}
}

func (a *Archive) path(name fileName) string { return a.mark.Folder + "/" + name.String() }

func (a *Archive) faultOf(name fileName, cause error) error {
	return a.fault(fmt.Errorf("its file %s cannot be used: %w", a.path(name), cause))
}

// list returns every file in the folder, by id.
func (a *Archive) list(ctx context.Context) (map[string]fileName, error) {
	texts, err := a.store.List(ctx, a.mark.Folder)
	if err != nil {
		return nil, a.fault(fmt.Errorf("it cannot be read: %w", err))
	}
	files := map[string]fileName{}
	for _, text := range texts {
		if name, isFile := parseName(text); isFile {
			files[name.id] = name
		}
	}
	return files, nil
}

// chain returns, in order, the files that hold the records past a sequence.
func (a *Archive) chain(files map[string]fileName, after uint64) (chain []fileName, err error) {
	head, _ := parseName(a.mark.Head)
	for id, last := head.id, head.Last; id != noFile && last > after; {
		name, isThere := files[id]
		switch {
		case len(files) == 0:
			return nil, a.fault(fmt.Errorf("it has nothing in %s; if it is elsewhere, set %s", a.mark.Folder, Variable))
		case !isThere:
			return nil, a.fault(fmt.Errorf("it lacks the file %s/*.%s.*%s, with records up to sequence %d",
				a.mark.Folder, id, extension, last))
		case name.Last > after:
			chain = append(chain, name)
		}
		id, last = name.previous, min(name.First, last)-1
	}
	slices.Reverse(chain)
	return chain, nil
}

// find is chain for the files that may hold any of some players, or for all if none is named.
func (a *Archive) find(ctx context.Context, after uint64, players []string) ([]fileName, error) {
	files, err := a.list(ctx)
	if err != nil {
		return nil, err
	}
	chain, err := a.chain(files, after)
	if err != nil || len(players) == 0 {
		return chain, err
	}
	return a.search(ctx, chain, players), nil
}

// search leaves out the files whose header shows that they have none of some players.
func (a *Archive) search(ctx context.Context, files []fileName, players []string) []fileName {
	wanted := map[[hashSize]byte]bool{}
	for _, player := range players {
		wanted[hashOf(player)] = true
	}
	var group errgroup.Group
	group.SetLimit(searchers)
	for i, name := range files {
		group.Go(func() error {
			if a.lacksAll(ctx, name, wanted) {
				files[i] = fileName{}
			}
			return nil
		})
	}
	_ = group.Wait() // none fails
	return slices.DeleteFunc(files, func(name fileName) bool { return name == fileName{} })
}

// lacksAll reads only a file's header. If it cannot, a load of the file says why.
func (a *Archive) lacksAll(ctx context.Context, name fileName, wanted map[[hashSize]byte]bool) bool {
	file, _, err := a.store.Open(ctx, a.path(name))
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it is only read
	hasAny := false
	err = withLines(file, name.String(), func(h header, _ *bufio.Reader) error {
		for hash := range slices.Chunk(h.Players, hashSize) {
			hasAny = hasAny || len(hash) == hashSize && wanted[[hashSize]byte(hash)]
		}
		return nil
	})
	return err == nil && !hasAny
}

// load returns a file that is whole.
func (a *Archive) load(ctx context.Context, name fileName) (data []byte, version string, err error) {
	file, version, err := a.store.Open(ctx, a.path(name))
	if err != nil {
		return nil, "", a.faultOf(name, err)
	}
	defer func() { _ = file.Close() }() // it is only read
	if data, err = io.ReadAll(file); err == nil {
		err = check(data, name.String())
	}
	if err != nil {
		return nil, "", a.faultOf(name, err)
	}
	return data, version, nil
}

// Read yields the archived messages past a sequence, in order: those of some players, or all if none is named.
// It yields nothing of a damaged file, and no more after an error.
func Read(ctx context.Context, mark Mark, after uint64, players ...string) iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		if !mark.HasAfter(after) {
			return
		}
		a, err := Open(mark)
		if err == nil {
			err = a.read(ctx, after, players, func(m Message) bool { return yield(m, nil) })
		}
		if err != nil {
			yield(Message{}, err)
		}
	}
}

func (a *Archive) read(ctx context.Context, after uint64, players []string, visit func(Message) bool) error {
	chain, err := a.find(ctx, after, players)
	if err != nil {
		return err
	}
	only, isWanted, isErased := "", setOf(players), setOf(a.mark.Erased)
	if len(players) == 1 {
		only = players[0]
	}
	for _, name := range chain {
		data, _, err := a.load(ctx, name)
		if err != nil {
			return err
		}
		isStopped := false
		err = eachMessage(data, name.String(), only, func(m Message) bool {
			if m.Seq > after && (len(players) == 0 || isWanted[m.Player]) && outlasts(m, isErased) {
				isStopped = !visit(m)
			}
			return !isStopped && ctx.Err() == nil
		})
		switch {
		case isStopped:
			return nil
		case err != nil:
			return a.faultOf(name, err)
		case ctx.Err() != nil:
			return ctx.Err()
		}
	}
	return nil
}

// outlasts reports whether a message stays when some players are erased.
func outlasts(m Message, isErased map[string]bool) bool {
	return !isErased[m.Player] || m.isTombstone()
}

func setOf(players []string) map[string]bool {
	set := make(map[string]bool, len(players))
	for _, player := range players {
		set[player] = true
	}
	return set
}
