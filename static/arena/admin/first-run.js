// Proposes the browser's time zone. One that is not on the list leaves the question open.
(() => {
  const zone = document.getElementById("id_time_zone");
  zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
})();
