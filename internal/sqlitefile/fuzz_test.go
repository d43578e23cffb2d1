package sqlitefile

import (
	"encoding/binary"
	"errors"
	"testing"
)

// damage is a list of changes, each two bytes of position and one of content.
func FuzzDamageGivesNoMoreThanTheFileHolds(f *testing.F) {
	f.Add([]byte{2, 4, 9, 0, 16, 1})
	f.Fuzz(func(t *testing.T, damage []byte) {
		room := 0
		rows, _ := read(t, "t", func(db, log []byte) ([]byte, []byte) {
			for ; len(damage) >= 3; damage = damage[3:] {
				db[int(binary.BigEndian.Uint16(damage))%len(db)] = damage[2]
			}
			room = len(db) + len(log)
			return db, log
		})
		for _, row := range rows {
			room -= len(row["body"])
		}
		if room < 0 {
			t.Errorf("the rows hold %d bytes more than the file", -room)
		}
	})
}

// A page of 64 KB could otherwise give a gigabyte.
func TestAPageThatListsOneRowManyTimesIsRefused(t *testing.T) {
	_, err := read(t, "t", func(db, _ []byte) ([]byte, []byte) {
		const cells = 32
		schema := db[headerSize:]
		binary.BigEndian.PutUint16(schema[3:], cells)
		for i := range cells {
			copy(schema[8+2*i:], schema[8:10])
		}
		return db, nil
	})
	if !errors.Is(err, errMalformed) {
		t.Errorf("got %v", err)
	}
}
