/* What is behind the descriptors that another process waits on. */
#pragma once

#include "base/text.h"
#include "capture/watch/wait.h"

/* Sets the kind and the object of a wait on @fd. Leaves @wait alone if @fd cannot be seen. */
void descriptor_judge(struct task_id id, int fd, struct wait *wait);

/* Each adds the first few descriptors of a call's set to @fds. */
void descriptors_of_poll(struct task_id id, uint64_t address, uint64_t count, struct ids *fds);
void descriptors_of_select(struct task_id id, uint64_t count, uint64_t address, struct ids *fds);
void descriptors_of_epoll(struct task_id id, int epoll_fd, struct ids *fds);

/* Sets the kind of a wait for any of @fds, and its object if that is one socket. */
void descriptors_judge_poll(struct task_id id, const struct ids *fds, bool timed,
			    struct peers *peers, struct wait *wait);
