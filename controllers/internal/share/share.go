// Package share lets cached objects hold one copy of what most of them have in common.
package share

import (
	"crypto/sha256"
	"encoding/json"

	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"quartet.dev/model/v1alpha1"
)

// remembered is how many different values are on offer. One that is forgotten only gets a second copy.
const remembered = 256

var known = lru.New(remembered)

// Transform is a cache transform that strips managed fields, and shares resources and placement. Their maps would
// be a quarter of the cache. It is safe because nothing changes a cached object.
func Transform(object any) (any, error) {
	switch object := object.(type) {
	case *v1alpha1.App:
		one(&object.Spec.Placement)
	case *v1alpha1.Release:
		one(&object.Spec.Placement)
		one(&object.Spec.DefaultResources)
		for name, process := range object.Spec.Processes {
			one(&process.Resources)
			object.Spec.Processes[name] = process
		}
	case *v1alpha1.AppWorkload:
		one(&object.Spec.Placement)
		one(&object.Spec.Resources)
	}
	return cache.TransformStripManagedFields()(object)
}

// one replaces a value with an equal one that is already in use.
func one[T v1alpha1.Placement | v1alpha1.Resources](value *T) {
	text, err := json.Marshal(value)
	if err != nil {
		return
	}
	// Each T has a key type of its own, since values of two types can read the same.
	type key [sha256.Size]byte
	sum := key(sha256.Sum256(text))
	if equal, found := known.Get(sum); found {
		*value = equal.(T)
	} else {
		known.Add(sum, *value)
	}
}
