package frameworks

// laces has the template tag "component", which renders whatever object it is given.
var laces = Framework{Name: "laces", Package: "laces", CalledMethods: []string{"render_html"}}
