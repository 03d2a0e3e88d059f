package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
)

// maxSignedBody has room for a notification with three chains of certificates.
const maxSignedBody = 64 << 10

var statuses = map[wire.Code]int{
	wire.ErrBadRequest:      http.StatusBadRequest,
	wire.ErrWrongItem:       http.StatusBadRequest,
	wire.ErrUnauthorized:    http.StatusUnauthorized,
	wire.ErrForbidden:       http.StatusForbidden,
	wire.ErrBanned:          http.StatusForbidden,
	wire.ErrUnknownContent:  http.StatusNotFound,
	wire.ErrUnknownInstance: http.StatusNotFound,
	wire.ErrUnknownItem:     http.StatusNotFound,
	wire.ErrUnknownName:     http.StatusNotFound,
	wire.ErrUnknownPlayer:   http.StatusNotFound,
	wire.ErrErased:          http.StatusGone,
	wire.ErrInvalidPurchase: http.StatusUnprocessableEntity,
	wire.ErrRateLimited:     http.StatusTooManyRequests,
	wire.ErrUnavailable:     http.StatusServiceUnavailable,
}

// statusOf gives 409 for every other refusal: the request is sound, and the player's state does not allow it.
func statusOf(code wire.Code) int {
	if status, known := statuses[code]; known {
		return status
	}
	return http.StatusConflict
}

func badRequest(format string, args ...any) *wire.Error {
	return protocol.Refuse(wire.ErrBadRequest, format, args...)
}

func write(w http.ResponseWriter, status int, body []byte) {
	header := w.Header()
	header.Set("Content-Type", "application/json")
	header.Set("Content-Length", strconv.Itoa(len(body)))
	switch status {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		header.Set("Retry-After", "1")
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	}
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has gone asks again
}

func writeJSON[T any](w http.ResponseWriter, status int, value T) {
	text, _ := json.Marshal(value) // plain data
	write(w, status, text)
}

func writeRefusal(w http.ResponseWriter, status int, refusal *wire.Error) {
	writeJSON(w, status, wire.Reply{Error: refusal})
}

// fail answers with a refusal. Any other error is unavailable, and its cause goes only to the log.
func (a *API) fail(w http.ResponseWriter, r *http.Request, err error) {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		writeRefusal(w, http.StatusRequestEntityTooLarge,
			badRequest("the request is above the limit of %d KiB", tooLarge.Limit>>10))
		return
	}
	refusal, isRefusal := errors.AsType[*wire.Error](err)
	if _, isUnsettled := errors.AsType[*client.UnsettledError](err); isUnsettled || !isRefusal {
		a.faults.Do(func() { a.Logger.Warn("an HTTP request failed", "route", r.Pattern, "error", err) })
		refusal = protocol.Refuse(wire.ErrUnavailable, "the game, a store or a provider did not answer; send it again")
	}
	writeRefusal(w, statusOf(refusal.Code), refusal)
}

func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	return io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
}

// readFields reads the body of one of our own routes, in which a field that is not known is a mistake.
func readFields[T any](w http.ResponseWriter, r *http.Request, into *T) error {
	body, err := readBody(w, r, maxSignedBody)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\uFEFF"))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return badRequest("the body is not what this route takes: %.200v", err)
	}
	return nil
}
