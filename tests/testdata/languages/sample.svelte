<script module>
  export function reset() {}
</script>

<script>
  // function inComment() {}
  const add = (price) => {
    return "function inString() {}";
  };
</script>

<button onclick={add}>function inText()</button>
