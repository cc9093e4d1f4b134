<resources>
  <string name="booked">%1$s reservou %2$d assentos.</string>
  <plurals name="tickets">
    <item quantity="one">Uma passagem</item>
    <item quantity="other">Passagens</item>
  </plurals>
</resources>
