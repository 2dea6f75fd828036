<?php
// function commented() {}
$text = "class Quoted {}";

interface Priced { public function price(): int; }

class Cart implements Priced
{
    public function price(): int
    {
        return helper();
    }
}
function helper() {}
