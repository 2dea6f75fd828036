# commented() { :; }
cat <<TEXT
quoted() { :; }
TEXT

function build-all {
  inner() { :; }
  helper
}
helper() { :; }
