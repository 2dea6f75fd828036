<template>
  <!-- function inComment() {} -->
  <p @click="add(1)">function inText() {}</p>
</template>

<script setup lang="ts">
const label = "function inString() {}";

class Cart {
  total(): number {
    return 0;
  }
}

function add(price: number): void {
  console.log(price);
}
</script>
