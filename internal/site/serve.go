package site

import "cmp"

// Serve says who may see what on the pages.
type Serve struct {
	Staff      []string // user names
	UserHeader string   // believed on the Unix socket alone
	URL        string   // at which people reach the pages; may be empty
}

type serveSection struct {
	Staff      list   `toml:"staff"`
	UserHeader scalar `toml:"user_header"`
	URL        scalar `toml:"url"`
}

func (c *checker) serve(keys serveSection) Serve {
	return Serve{Staff: keys.Staff.words(), UserHeader: cmp.Or(keys.UserHeader.text, "X-Remote-User"), URL: keys.URL.text}
}
