# def commented do end
defmodule Shop.Cart do
  @moduledoc "def quoted do end"

  def total(cart) when is_list(cart) do
    helper(cart)
  end

  defmodule Item do
    def name, do: "item"
  end

  defp helper(_), do: 0
end
