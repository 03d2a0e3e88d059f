package auth

import (
	"crypto/ed25519"

	"github.com/nats-io/nkeys"
)

// issuer is the key that signs answers. A plain nkeys.KeyPair derives both of its halves
// from the seed at every use, which costs more than the signature.
type issuer struct {
	nkeys.KeyPair
	public  string
	private ed25519.PrivateKey
}

func (k Keys) issuer() (*issuer, error) {
	pair, err := k.pair(callout)
	if err != nil {
		return nil, err
	}
	seed, err := pair.Seed()
	if err != nil {
		return nil, err
	}
	_, raw, err := nkeys.DecodeSeed(seed)
	if err != nil {
		return nil, err
	}
	public, err := pair.PublicKey()
	if err != nil {
		return nil, err
	}
	return &issuer{pair, public, ed25519.NewKeyFromSeed(raw)}, nil
}

func (i *issuer) PublicKey() (string, error) { return i.public, nil }

func (i *issuer) Sign(input []byte) ([]byte, error) { return ed25519.Sign(i.private, input), nil }
