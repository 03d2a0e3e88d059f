package formula

// evaluation works one formula out.
type evaluation struct {
	source Source
	work   Work
}

func (e *evaluation) value(n *node) Number {
	e.work += stepWork
	switch n.operator {
	case literal:
		return n.value
	case reading:
		return e.source.Read(n.read).inRange()
	case or:
		return truth(e.isTrue(n.operands[0]) || e.isTrue(n.operands[1]))
	case and:
		return truth(e.isTrue(n.operands[0]) && e.isTrue(n.operands[1]))
	case not:
		return truth(!e.isTrue(n.operands[0]))
	case choice:
		if e.isTrue(n.operands[0]) {
			return e.value(n.operands[1])
		}
		return e.value(n.operands[2])
	case lookup:
		return e.lookUp(e.value(n.operands[0]), n.operands[1:])
	case negative, floor, ceil, sqrt, log10:
		return e.unary(n.operator, e.value(n.operands[0]))
	}
	result := e.value(n.operands[0])
	for _, operand := range n.operands[1:] {
		result = e.binary(n.operator, result, e.value(operand)).inRange()
	}
	return result
}

func (e *evaluation) isTrue(n *node) bool { return e.value(n).sign() != 0 }

func (e *evaluation) lookUp(index Number, table []*node) Number {
	index = e.unary(floor, index)
	last := len(table) - 1
	switch {
	case index.sign() < 0:
		return e.value(table[0])
	case index.cmp(Whole(int64(last))) > 0:
		return e.value(table[last])
	}
	return e.value(table[index.num.Int64()])
}

func (e *evaluation) unary(op operator, x Number) Number {
	e.work += x.size().workAlone()
	switch op {
	case negative:
		return x.negated()
	case floor:
		return x.floor()
	case ceil:
		return x.ceil()
	case sqrt:
		return e.sqrt(x)
	}
	return e.log10(x)
}

func (e *evaluation) binary(op operator, x, y Number) Number {
	e.work += x.size().workWith(y.size())
	switch op {
	case plus:
		return x.plus(y)
	case minus:
		return x.plus(y.negated())
	case times:
		return x.times(y)
	case over:
		return x.over(y)
	case raised:
		return e.power(x, y)
	}
	return compare(op, x, y)
}

func compare(op operator, x, y Number) Number {
	order := x.cmp(y)
	switch op {
	case below:
		return truth(order < 0)
	case atMost:
		return truth(order <= 0)
	case above:
		return truth(order > 0)
	case atLeast:
		return truth(order >= 0)
	case equal:
		return truth(order == 0)
	case unequal:
		return truth(order != 0)
	}
	if (op == least) == (order <= 0) {
		return x
	}
	return y
}
