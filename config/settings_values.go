package config

import (
	"errors"
	"fmt"
	"math"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows and bare containers have no zone files
)

// setter checks and stores a value, which is a string or a list of strings.
// Its error continues a sentence that begins with the setting's name.
type setter func(value any) error

// parser reads one value from its text.
type parser[T any] func(text string) (T, error)

func one[T any](into *T, parse parser[T]) setter {
	return func(value any) error {
		text, ok := value.(string)
		if !ok {
			return errors.New("takes one value, not a list")
		}
		if text = strings.TrimSpace(text); text == "" {
			return nil
		}
		parsed, err := parse(text)
		if err == nil {
			*into = parsed
		}
		return err
	}
}

// list also takes one string with commas in it, which is all that a variable can hold.
func list(into *[]string, parse parser[string]) setter {
	return func(value any) error {
		items, _ := value.([]string)
		if text, ok := value.(string); ok {
			items = strings.Split(text, ",")
		}
		var parsed []string
		for _, item := range items {
			var next string
			if err := one(&next, parse)(item); err != nil {
				return err
			}
			if next != "" {
				parsed = append(parsed, next)
			}
		}
		*into = parsed
		return nil
	}
}

// names is a list of words that hold no comma, so that a full-width one can only be meant to part them.
func names(into *[]string, parse parser[string]) setter {
	return func(value any) error {
		text, _ := value.(string)
		if items, ok := value.([]string); ok {
			text = strings.Join(items, ",")
		}
		return list(into, parse)(strings.NewReplacer("，", ",", "、", ",").Replace(text))
	}
}

func anyText(text string) (string, error) { return text, nil }

func oneOf(choices ...string) parser[string] {
	return func(text string) (string, error) {
		for _, choice := range choices {
			if strings.EqualFold(text, choice) {
				return choice, nil
			}
		}
		return "", fmt.Errorf("is %q; use one of %s", text, strings.Join(choices, ", "))
	}
}

func boolean(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("is %q; use true or false", text)
}

func atLeast(least int) parser[int] {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(strings.ReplaceAll(text, "_", ""))
		if err != nil || n < least {
			return 0, fmt.Errorf("is %q; use a whole number in plain digits, %d or more", text, least)
		}
		return n, nil
	}
}

func amount(text string) (float64, error) {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || n < 0 || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0, fmt.Errorf("is %q; use a number such as 2.50, or 0 for no limit", text)
	}
	return n, nil
}

func duration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return 0, fmt.Errorf(`is %q; use a duration such as "20s" or "5m"`, text)
	}
	return d, nil
}

func address(text string) (string, error) {
	_, port, _ := net.SplitHostPort(text) // a failure leaves no port
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", fmt.Errorf("is %q; use a host and a port, such as 127.0.0.1:7421", text)
	}
	return text, nil
}

func timezone(text string) (string, error) {
	if _, err := time.LoadLocation(text); err != nil {
		return "", fmt.Errorf("is %q; use an IANA name such as Asia/Shanghai", text)
	}
	return text, nil
}

func network(text string) (string, error) {
	if _, err := netip.ParsePrefix(text); err != nil {
		return "", fmt.Errorf("has %q; use networks such as 192.168.1.0/24", text)
	}
	return text, nil
}

func pathFrom(base string) parser[string] {
	return func(text string) (string, error) {
		path, err := absolute(text, base)
		if err != nil {
			return "", fmt.Errorf("is %q, which cannot be made absolute: %w", text, err)
		}
		return path, nil
	}
}

// webAddress does not quote a bad value, as a URL often holds a token.
func webAddress(text string) (string, error) {
	if u, err := url.Parse(text); err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", errors.New("must be a URL that starts with http:// or https://")
	}
	return text, nil
}

func baseURL(text string) (string, error) { return webAddress(trimURL(text)) }

func trimURL(text string) string { return strings.TrimRight(strings.TrimSpace(text), "/") }
