"""The optional browser, for pages that need JavaScript. Nothing imports it without `render=`."""
