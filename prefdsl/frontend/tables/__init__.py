"""Tables from every source, brought to one form and then read column by column."""
