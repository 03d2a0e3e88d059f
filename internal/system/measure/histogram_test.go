package measure

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAHistogramIsRightToFourDigitsInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var values []float64
	var asDrawn, sorted Histogram
	for range 300_000 {
		values = append(values, math.Copysign(100+100*random.Float64(), random.NormFloat64()))
		asDrawn.Add(values[len(values)-1])
	}
	Percentile(values, 0) // which sorts them
	for _, value := range values {
		sorted.Add(value)
	}
	for _, p := range []int{0, 10, 50, 90, 100} {
		assert.InEpsilon(t, Percentile(values, p), asDrawn.Percentile(p), 1e-4)
		assert.Equal(t, sorted.Percentile(p), asDrawn.Percentile(p))
	}
	assert.Equal(t, len(values), asDrawn.Count())
	assert.Less(t, len(asDrawn.cells), 33_000)
}
