<resources>
  <string name="booked">%1$s has booked %2$d seats.</string>
  <plurals name="tickets">
    <item quantity="one">One ticket</item>
    <item quantity="other">%d tickets</item>
  </plurals>
</resources>
