package core

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// ValueOf returns what an API's optional field points to, or the zero value.
func ValueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

// UnlessZero leaves an API's optional field out where it would say nothing.
func UnlessZero[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

// Ensure returns an API's optional field, creating it if it is absent.
func Ensure[T any](pointer **T) *T {
	if *pointer == nil {
		*pointer = new(T)
	}
	return *pointer
}

// KeyOf reads a translation table backwards.
func KeyOf[K, V comparable](table map[K]V, value V, fallback K) K {
	for key, candidate := range table {
		if candidate == value {
			return key
		}
	}
	return fallback
}

// Revision is a short digest of those parts of a native document that instances are started from.
func Revision(parts ...any) string {
	digest := sha256.New()
	_ = json.NewEncoder(digest).Encode(parts) // They were decoded from JSON.
	return hex.EncodeToString(digest.Sum(nil)[:6])
}

// DecodeAs reads a tree, or anything else that encodes as JSON, as another type.
func DecodeAs[T any](document any) (typed T, err error) {
	text, err := json.Marshal(document)
	if err == nil {
		err = json.Unmarshal(text, &typed)
	}
	return typed, err
}

// Clone returns a deep copy of a native document.
func Clone[T any](document T) (T, error) { return DecodeAs[T](document) }
