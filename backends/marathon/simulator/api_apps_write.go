package simulator

import (
	"net/http"
	"slices"
)

func (c *cluster) postApp(r request) (response, error) {
	doc, err := c.appDocument(r, true)
	if err != nil {
		return response{}, err
	}
	spec, err := readCreation(doc)
	if err != nil {
		return response{}, err
	}
	if holder := c.current(spec.ID); holder != nil && !holder.isPod() {
		return response{}, refuse(http.StatusConflict, "An app with id [%s] already exists.", spec.ID)
	}
	d, err := c.save(spec, r.flag("force", false))
	if err != nil {
		return response{}, err
	}
	spec.fillResidency(c.release)
	// Marathon builds this answer before it assigns service ports and versionInfo.
	view := appView{appVersion: appVersion{appSpec: spec, Version: d.version}, Deployments: []deploymentRef{{d.id}}}
	return response{status: http.StatusCreated, body: view, deploymentID: d.id}, nil
}

func (c *cluster) putApp(r request) (response, error) {
	existed := c.current(r.appID) != nil
	read := c.readMerged
	if !r.flag("partialUpdate", true) {
		read = func(_ string, doc document) (appSpec, error) { return readReplacement(doc) }
	}
	reply, err := c.update(r, read)
	if !existed {
		reply.status = http.StatusCreated
	}
	return reply, err
}

func (c *cluster) patchApp(r request) (response, error) {
	if _, err := c.find(r.appID); err != nil {
		return response{}, err
	}
	return c.update(r, c.readMerged)
}

func (c *cluster) update(r request, read func(appID string, doc document) (appSpec, error)) (response, error) {
	doc, err := c.appDocument(r, c.current(r.appID) == nil || r.Method == http.MethodPut && !r.flag("partialUpdate", true))
	if err != nil {
		return response{}, err
	}
	doc["id"] = encode(r.appID)
	spec, err := read(r.appID, doc)
	if err != nil {
		return response{}, err
	}
	return started(c.save(spec, r.flag("force", false)))
}

// readMerged reads a partial update, which may instead name a version to restore.
func (c *cluster) readMerged(appID string, doc document) (appSpec, error) {
	if doc.has("version") {
		return c.readRestoration(appID, doc)
	}
	if current := c.current(appID); current != nil {
		return readPartialUpdate(doc, current.appSpec)
	}
	return readUpdate(doc)
}

func (c *cluster) readRestoration(appID string, doc document) (appSpec, error) {
	var v violations
	v.addIf(slices.ContainsFunc(keysOf[appSpec](), func(key string) bool { return key != "id" && doc.has(key) }),
		"/", "The 'version' field may only be combined with the 'id' field.")
	if err := v.asRuleError(); err != nil {
		return appSpec{}, err
	}
	wanted, err := decode[struct {
		Version string `json:"version"`
	}](doc)
	if err != nil {
		return appSpec{}, err
	}
	a, err := c.find(appID)
	if err != nil {
		return appSpec{}, err
	}
	stored, err := a.version(wanted.Version)
	return orZero(stored).appSpec, err
}

func (c *cluster) restartApp(r request) (response, error) {
	a, err := c.find(r.appID)
	if err != nil {
		return response{}, err
	}
	return started(c.restart(a, r.flag("force", false)))
}

func (c *cluster) deleteApp(r request) (response, error) {
	if _, err := c.find(r.appID); err != nil {
		return response{}, err
	}
	// Unlike every other write, a delete is forced unless told otherwise.
	return started(c.remove(r.appID, r.flag("force", true)))
}
