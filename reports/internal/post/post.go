// Package post composes messages and hands them to an SMTP server.
package post

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/wneessen/go-mail"

	"corehours/reports/internal/workbook"
)

// Letter is what a message says.
type Letter struct {
	Subject, Body string
	FileName      string // of the workbook or PDF, if there is one
	File          []byte
}

// Size is an upper bound on the message as it travels.
func (l Letter) Size() int64 {
	const headers = 4096
	return headers + 3*int64(len(l.Body)) + int64(len(l.File))*78/57 // base64 puts 57 bytes on a line of 78
}

// Envelope says who a message is from and to.
type Envelope struct {
	From, ReplyTo, To string
	Date              time.Time
}

// Compose makes a message.
func Compose(l Letter, e Envelope) (*mail.Msg, error) {
	m := mail.NewMsg(mail.WithNoDefaultUserAgent())
	err := errors.Join(m.From(e.From), m.To(e.To))
	if e.ReplyTo != "" {
		err = errors.Join(err, m.ReplyTo(e.ReplyTo))
	}
	m.Subject(workbook.Clean(l.Subject))
	m.SetDateWithValue(e.Date)
	m.SetGenHeader("Auto-Submitted", "auto-generated") // so that out-of-office replies stay away
	m.SetBodyString(mail.TypeTextPlain, l.Body)
	if l.File != nil {
		const xlsx = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
		kinds := map[string]mail.ContentType{".xlsx": xlsx, ".pdf": "application/pdf"}
		m.AttachReadSeeker(l.FileName, bytes.NewReader(l.File), mail.WithFileContentType(kinds[path.Ext(l.FileName)]))
	}
	return m, err
}

// Server is an SMTP server, and how to speak to it.
type Server struct {
	Host           string
	Port           int
	Security       string         // starttls, tls or none
	Authorities    *x509.CertPool // nil for the system's
	User, Password string
	Auth           string // a mechanism, such as plain; empty to choose among those that the server offers
}

const timeout = 2 * time.Minute

var (
	// ErrUnreachable marks a failure before any message: the next would meet it too.
	ErrUnreachable = errors.New("cannot use the mail server")
	// ErrUnsure marks a message that the server has whole, and did not answer.
	ErrUnsure = errors.New("the server did not say whether it took the message")
)

// auth prefers what every server can check. The library's own choice puts NTLM first, which Exchange offers and then refuses.
func (s Server) auth() mail.Option {
	if s.Auth == "" {
		return mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin)
	}
	return mail.WithSMTPAuth(mail.SMTPAuthType(strings.ToUpper(s.Auth)))
}

// needsUTF8 looks at the addresses alone, since all else is encoded. A relay may not hand SMTPUTF8 mail to a server without it.
func needsUTF8(m *mail.Msg) bool {
	for _, address := range slices.Concat(m.GetFrom(), m.GetTo(), m.GetAddrHeader(mail.HeaderReplyTo)) {
		if utf8.RuneCountInString(address.Address) < len(address.Address) {
			return true
		}
	}
	return false
}

func (s Server) client(m *mail.Msg) (*mail.Client, error) {
	options := []mail.Option{
		mail.WithTimeout(timeout), mail.WithPort(s.Port),
		mail.WithTLSConfig(&tls.Config{ServerName: s.Host, RootCAs: s.Authorities, MinVersion: tls.VersionTLS12}),
	}
	switch s.Security {
	case "tls":
		options = append(options, mail.WithSSL())
	case "none":
		options = append(options, mail.WithTLSPolicy(mail.NoTLS))
	default:
		options = append(options, mail.WithTLSPolicy(mail.TLSMandatory))
	}
	if s.User != "" {
		options = append(options, s.auth(), mail.WithUsername(s.User), mail.WithPassword(s.Password))
	}
	if !needsUTF8(m) {
		options = append(options, mail.WithoutSMTPUTF8())
	}
	return mail.NewClient(s.Host, options...)
}

// Send delivers a message over a connection of its own, so that no message's trouble reaches the next.
// It calls ready once the server is listening, and sends nothing if that fails.
func (s Server) Send(ctx context.Context, m *mail.Msg, ready func() error) error {
	client, err := s.client(m)
	if err == nil {
		err = client.DialWithContext(ctx)
	}
	if err != nil {
		return fmt.Errorf("%w %s, port %d, with security = %q: %w", ErrUnreachable, s.Host, s.Port, s.Security, err)
	}
	defer client.Close() //nolint:errcheck // by then the message's fate is known
	if err := ready(); err != nil {
		return err
	}
	err = client.Send(m)
	refusal, ok := errors.AsType[*mail.SendError](err)
	if m.IsDelivered() {
		return nil
	} else if !ok {
		return err
	}
	cause, _, _ := strings.Cut(refusal.Error(), ", affected ")
	if refusal.Reason == mail.ErrSMTPDataClose && refusal.ErrorCode() == 0 {
		return fmt.Errorf("%w: %s", ErrUnsure, cause)
	}
	return errors.New(cause)
}
