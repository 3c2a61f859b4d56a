package nomad

import (
	"fmt"
	"maps"
	"reflect"
)

// driverConfig is a task driver's config, or a block in it. The server stores it unchecked: any key
// may hold any type. Values are set as decoded JSON would have them, so that they can be read back.
type driverConfig map[string]any

// sparse removes the keys whose values are zero.
func sparse(c driverConfig) driverConfig {
	maps.DeleteFunc(c, func(_ string, value any) bool { return reflect.ValueOf(value).IsZero() })
	return c
}

func (c driverConfig) text(key string) string {
	text, _ := c[key].(string)
	return text
}

func (c driverConfig) flag(key string) bool { return c[key] == true || c[key] == "true" }

func (c driverConfig) number(key string) int {
	number, _ := c[key].(float64)
	return int(number)
}

func (c driverConfig) texts(key string) (texts []string) {
	elements, _ := c[key].([]any)
	for _, element := range elements {
		text, _ := element.(string)
		texts = append(texts, text)
	}
	return texts
}

// blocks reads a list of maps, as the HCL parser writes blocks, or one map, as people do in JSON.
func (c driverConfig) blocks(key string) (blocks []driverConfig) {
	elements, repeated := c[key].([]any)
	if !repeated {
		elements = []any{c[key]}
	}
	for _, element := range elements {
		if block, ok := element.(map[string]any); ok {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

func (c driverConfig) block(key string) driverConfig {
	merged := driverConfig{}
	for _, block := range c.blocks(key) {
		maps.Copy(merged, block)
	}
	return merged
}

func (c driverConfig) textMap(key string) map[string]string {
	texts := map[string]string{}
	for name, value := range c.block(key) {
		texts[name] = fmt.Sprint(value)
	}
	return texts
}

func (c driverConfig) set(key string, value any, present bool) {
	if present {
		c[key] = value
	} else {
		delete(c, key)
	}
}

func (c driverConfig) setText(key, text string) { c.set(key, text, text != "") }

func (c driverConfig) setTexts(key string, texts []string) {
	elements := make([]any, len(texts))
	for i, text := range texts {
		elements[i] = text
	}
	c.set(key, elements, len(elements) > 0)
}

// setBlocks leaves out the empty ones.
func (c driverConfig) setBlocks(key string, blocks ...driverConfig) {
	var elements []any
	for _, block := range blocks {
		if len(block) > 0 {
			elements = append(elements, map[string]any(block))
		}
	}
	c.set(key, elements, len(elements) > 0)
}

func (c driverConfig) setTextMap(key string, texts map[string]string) {
	block := driverConfig{}
	for name, text := range texts {
		block[name] = text
	}
	c.setBlocks(key, block)
}
