<resources>
  <string name="booked">%1$s a réservé %2$d places.</string>
  <plurals name="tickets">
    <item quantity="one">%d billet</item>
    <item quantity="other">%d billets</item>
  </plurals>
</resources>
