<resources>
  <string name="booked">%1$s reservou %2$d lugares.</string>
  <plurals name="tickets">
    <item quantity="one">Um bilhete</item>
    <item quantity="other">%d bilhetes</item>
  </plurals>
</resources>
