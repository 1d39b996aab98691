package duck

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
)

// A DuckDB file is three headers and then blocks. Each begins with a checksum of its other bytes.
const (
	headers    = 3
	headerSize = 4 << 10
	blockSize  = 256 << 10
)

// ChecksumsHold reads a database file without DuckDB, which is many times faster than reading its values.
func ChecksumsHold(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	buffer := make([]byte, blockSize)
	for i := 0; ; i++ {
		block := buffer
		if i < headers {
			block = buffer[:headerSize]
		}
		if _, err := io.ReadFull(file, block); err != nil {
			return errors.Is(err, io.EOF) && i > headers
		}
		if binary.LittleEndian.Uint64(block) != checksum(block[8:]) {
			return false
		}
	}
}

func checksum(data []byte) uint64 {
	sum := uint64(5381)
	for ; len(data) >= 8; data = data[8:] {
		sum ^= binary.LittleEndian.Uint64(data) * 0xbf58476d1ce4e5b9
	}
	return sum
}
