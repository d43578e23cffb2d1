package stock

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"kalo/config"
	"kalo/internal/fault"
	"kalo/internal/market/source"
)

type noNetwork struct{}

func (noNetwork) RoundTrip(*http.Request) (*http.Response, error) { return nil, config.ErrOffline }

// A code becomes part of an address and of a file's name, so it must be six digits whatever was typed.
func FuzzResolve(f *testing.F) {
	for _, typed := range []string{"600519", "SH.600519", "０００００２.sz", "bj920185", "sh000001", "٦٠٠٥١٩", "600519\n", "../600519", "茅台", ""} {
		f.Add(typed)
	}
	client := &source.Client{Dir: f.TempDir(), HTTP: &http.Client{Transport: noNetwork{}}, Now: time.Now}
	catalog, err := client.Open()
	if err != nil {
		f.Fatal(err)
	}
	catalog.Mirror = "http://127.0.0.1" // so that no try waits for a turn
	desk, sixDigits := Desk{Catalog: catalog}, regexp.MustCompile(`\A[0-9]{6}\z`)
	f.Fuzz(func(t *testing.T, typed string) {
		code, err := desk.Resolve(t.Context(), typed)
		if err != nil {
			if !errors.Is(err, fault.Invalid) && !errors.Is(err, config.ErrOffline) {
				t.Errorf("%q was neither refused nor looked up: %v", typed, err)
			}
			return
		}
		if !sixDigits.MatchString(string(code)) {
			t.Fatalf("%q gave the code %q", typed, code)
		}
		for _, form := range []string{"%s%s", "%[2]s.%[1]s", " %s:%s "} {
			spelled := strings.ToUpper(fmt.Sprintf(form, code.Exchange(), code))
			if again, err := desk.Resolve(t.Context(), spelled); again != code {
				t.Errorf("%q gave %q, %v; want %s", spelled, again, err, code)
			}
		}
	})
}
