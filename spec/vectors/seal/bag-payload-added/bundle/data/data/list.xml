<list xmlns:x="http://www.w3.org/1999/xlink" x:href="../source">
  <item xml:base="shelf/" x:href="item"/>
</list>
