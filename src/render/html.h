/* The pages of web/, each as one file. */
#pragma once

/* The text of a page such as "report.html", or NULL. */
const char *web_file(const char *path);
