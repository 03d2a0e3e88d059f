package formula

// Trend says which ways a value can move while time passes.
type Trend int

// The trends. Any is both at once.
const (
	Constant Trend = 0
	Rising   Trend = 1
	Falling  Trend = 2
	Any            = Rising | Falling
)

func (t Trend) reversed() Trend { return t&Rising<<1 | t&Falling>>1 }

// Trend returns which ways the formula's value can move, given the same of what it reads. It errs toward Any.
func (f *Formula) Trend(of func(Read) Trend) Trend {
	trend, _ := trendOf(f.root, of)
	return trend
}

// trendOf also reports whether the value can be below 0.
func trendOf(n *node, of func(Read) Trend) (all Trend, isSigned bool) {
	if n.operator == reading {
		return of(n.read), false
	}
	trends := make([]Trend, len(n.operands))
	// isScale marks the operands that are constant and never below 0. A product keeps its order under those.
	isScale := make([]bool, len(n.operands))
	for i, operand := range n.operands {
		trend, mayBeNegative := trendOf(operand, of)
		trends[i], all, isSigned = trend, all|trend, isSigned || mayBeNegative
		isScale[i] = trend == Constant && !mayBeNegative
	}
	// unknown is for an operator that keeps no order.
	unknown := Any
	if all == Constant {
		unknown = Constant
	}
	if n.operator == times && isScale[0] || (n.operator == times || n.operator == over) && isScale[1] {
		return all, isSigned
	}
	switch n.operator {
	case literal, plus, floor, ceil, least, greatest, sqrt:
		return all, isSigned
	case log10:
		return all, true
	case negative:
		return all.reversed(), true
	case minus:
		return trends[0] | trends[1].reversed(), true
	case above, atLeast:
		return trends[0] | trends[1].reversed(), false
	case below, atMost:
		return trends[0].reversed() | trends[1], false
	case choice, lookup:
		if trends[0] == Constant {
			return all, isSigned
		}
	case times, and, or:
		if !isSigned {
			return all, false
		}
	case not:
		if !isSigned {
			return all.reversed(), false
		}
	case over, raised:
		base := n.operands[0]
		if n.operator == raised && base.operator == literal && base.value.cmp(one) >= 0 {
			return all, false
		}
		if !isSigned && trends[1] == Constant {
			return all, false
		}
	}
	return unknown, isSigned
}
