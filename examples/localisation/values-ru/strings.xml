<resources>
  <string name="owner">%1$s забронировал мест: %2$s.</string>
  <string name="show">Покажите ваш тикет.</string>
  <plurals name="tickets">
    <item quantity="one">Один билет</item>
    <item quantity="few">%d билета</item>
    <item quantity="many">%d билетов</item>
    <item quantity="other">%d билета</item>
  </plurals>
</resources>
