package core

// pair matches each wanted element to a held one by the first key that they
// share, so that settings outside the model follow an element through an edit.
func pair[T any](wanted, held []T, keys ...func(T) string) []int {
	pairs := make([]int, len(wanted))
	for i := range pairs {
		pairs[i] = -1
	}
	taken := make([]bool, len(held))
	for _, key := range keys {
		free := map[string][]int{}
		for i, element := range held {
			if !taken[i] {
				free[key(element)] = append(free[key(element)], i)
			}
		}
		for i, element := range wanted {
			if left := free[key(element)]; pairs[i] < 0 && len(left) > 0 {
				pairs[i], taken[left[0]], free[key(element)] = left[0], true, left[1:]
			}
		}
	}
	return pairs
}

// reconcile rewrites a user's blocks to say what is held. A block that is still
// true keeps its place and spelling, and new ones take the places of the others,
// so that a plan shows only what drifted.
func reconcile[T any, K comparable](written, held []T, expand, compact func([]T) []T, key func(T) K) []T {
	unclaimed := map[K]int{}
	for _, element := range held {
		unclaimed[key(element)]++
	}
	stillTrue := make([]bool, len(written))
	for i := range written {
		elements := expand(written[i : i+1])
		stillTrue[i] = true
		for _, element := range elements {
			stillTrue[i] = stillTrue[i] && unclaimed[key(element)] > 0
		}
		if stillTrue[i] {
			for _, element := range elements {
				unclaimed[key(element)]--
			}
		}
	}
	var added []T
	for _, element := range held {
		if unclaimed[key(element)] > 0 {
			unclaimed[key(element)]--
			added = append(added, element)
		}
	}
	added = compact(added)

	var blocks []T
	for i, block := range written {
		switch {
		case stillTrue[i]:
			blocks = append(blocks, block)
		case len(added) > 0:
			blocks, added = append(blocks, added[0]), added[1:]
		}
	}
	return append(blocks, added...)
}
