package blocks

// The sizes up to which every change of one byte, or of one bit, is tried. Each
// search takes at most about a quarter of a second.
const (
	byteSearchLimit = 2 << 10
	bitSearchLimit  = 16 << 10
)

// mend looks for the one byte of data that is wrong, and puts it right in place.
// A checksum of 64 bits leaves no real chance that a wrong guess passes.
func mend(data []byte, isSound func() bool) bool {
	if len(data) > bitSearchLimit {
		return false
	}
	for bit := range 8 {
		if tryMask(data, 1<<bit, isSound) {
			return true
		}
	}
	if len(data) > byteSearchLimit {
		return false
	}
	for mask := range 255 {
		if tryMask(data, byte(mask+1), isSound) {
			return true
		}
	}
	return false
}

func tryMask(data []byte, mask byte, isSound func() bool) bool {
	for i := range data {
		data[i] ^= mask
		if isSound() {
			return true
		}
		data[i] ^= mask
	}
	return false
}

// mendFrames mends frames from the start of a damaged span, until one cannot be. It returns how many it mended.
func (b block) mendFrames(data []byte) (mended int) {
	mendFrame := func(data []byte) bool {
		return mend(data, func() bool {
			_, length := b.parse(data)
			return length == len(data)
		})
	}
	for ; len(data) > 0; mended++ {
		length := claimedLength(data)
		switch {
		case length > 0 && length < len(data) && mendFrame(data[:length]):
			data = data[length:]
		case mendFrame(data): // the last frame, or one whose length is what is wrong
			data = nil
		default:
			return mended
		}
	}
	return mended
}
