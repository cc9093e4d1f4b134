<resources>
  <string name="booked">%1$sさんが%2$s席を予約しました。</string>
  <plurals name="tickets">
    <item quantity="other">乗船券%d枚</item>
  </plurals>
</resources>
