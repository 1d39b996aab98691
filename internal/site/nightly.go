package site

// Nightly says what the nightly job does.
type Nightly struct{}

// Collection says how a cluster's records are fetched.
type Collection struct{}

type (
	nightlySection struct{}
	collectionKeys struct{}
)

func (c *checker) nightly(place, nightlySection) Nightly { return Nightly{} }

func (c *checker) collection(place, collectionKeys) Collection { return Collection{} }
