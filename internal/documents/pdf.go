package documents

import (
	"context"

	"kalo/internal/fault"
)

func readPDF(context.Context, []byte) (string, error) {
	return "", refusal{fault.Unavailable, "is a PDF, which this build cannot read yet"}
}
