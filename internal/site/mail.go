package site

// Mail says how statements are sent.
type Mail struct{}

type mailSection struct{}

func (c *checker) mail(place, *mailSection) Mail { return Mail{} }
